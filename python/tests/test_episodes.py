import contextlib
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import murmur_sim as murmur
from murmur_sim._host.doubtful import guarded
from murmur_sim.errors import EpisodeError

EXAMPLES = Path(__file__).parents[2] / "examples/python"


async def echo(ep):
    ann = ep.agent("ann")
    async for n in ep.rounds(2):
        said = await ann.ask(f"Repeat {ep.params.number * n}.", reply=int)
        ep.record(said=said)
    return {"ratio": 12 / said}


def test_a_function_is_run_with_a_files_keys_and_a_failed_episode_is_debugged(model):
    with pytest.raises(
        murmur.IncompleteError, match=r"test_episodes.py:\d+: ZeroDivisionError"
    ) as e:
        murmur.run(echo, model="lab/small", grid={"number": [0, 3]}, progress=False)
    sweep, calls = e.value.sweep, len(model.asked)
    assert sweep.name.startswith("echo-")

    with pytest.raises(ZeroDivisionError) as raised:
        sweep.debug(echo)
    assert raised.traceback[-1].frame.f_locals["said"] == 0

    with pytest.warns(murmur.MurmurWarning):
        (finished,) = sweep.table("measures").episode
    assert sweep.debug(echo, finished) == {"ratio": 2}

    async def other(ep):
        await ep.agent("ann").ask("Something else.")

    with pytest.raises(murmur.NotFoundError, match="no reply is stored"):
        sweep.debug(other)
    with pytest.raises(murmur.InputError, match="this is not the code"):
        sweep.verify(other)
    verified = sweep.verify(echo)
    assert (verified.episodes, verified.problems) == (2, [])
    assert len(model.asked) == calls


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda row: 1 if row["voted"] else 0, "'no' would count as true"),
        (lambda row: row["voted"] != bool(row), "'no' never equals True"),
        (lambda row: 2 * row["ages"][0], "would repeat the text '34'"),
        (lambda row: row["ages"][0] + row["ages"][1], "would join the texts '34' and '9'"),
        (lambda row: 34 in row["ages"], "'34' never equals the number 34"),
        (lambda row: sorted(row["ages"]), "would be in the order of letters"),
    ],
)
def test_a_text_of_the_data_is_never_taken_for_a_number_or_a_switch(use, message):
    with pytest.raises(EpisodeError, match=message):
        use(guarded({"voted": "no", "ages": ["34", "9"]}))


def test_parameters_and_items_are_held_to_that_and_are_still_texts(model):
    async def texts(ep):
        ann = ep.agent("ann", role=ep.params.chat, system=ep.item.voted)
        ann.tell(ep.item.voted, sender=ep.item.age)
        said = await ann.ask("Repeat " + ep.item.age, reply=int)
        ep.log("seen", age=ep.item.age, choice={"no": 0, "yes": 1}[ep.item.voted], said=said)

        for text in [ep.params.chat, ep.item.voted]:
            with contextlib.suppress(EpisodeError):
                ep.log("switches", text=text, is_on=bool(text))

    # As pandas reads a file in which one age is mistyped.
    people = pd.DataFrame({"age": ["34", "4O"], "voted": ["no", "yes"]})
    given = {"items": people, "params": {"chat": "no"}, "model": "lab/small"}
    sweep = murmur.run(texts, progress=False, **given)

    seen = sweep.table("seen").sort_values("age")[["age", "choice", "said"]]
    assert seen.values.tolist() == [["34", 0, 34], ["4O", 1, 4]]
    assert sweep.table("switches")[["text", "is_on"]].values.tolist() == [["yes", True]]


def test_a_function_that_cannot_reach_a_host_is_refused():
    lock = threading.Lock()

    async def locked(ep):
        return {"held": lock.locked()}

    with pytest.raises(murmur.InputError, match="cannot be copied to another process"):
        murmur.plan(locked)
    with pytest.raises(murmur.InputError, match='must be an "async def"'):
        murmur.plan(lambda ep: None)


def test_a_notebooks_cells_are_an_episode_whose_other_cells_may_change(project, model):
    cells = [
        "import murmur_sim as murmur\nfrom dataclasses import dataclass",
        "@dataclass\nclass Said:\n    number: int\n\nSTART = 4",
        """
        async def counting(ep):
            said = await ep.agent("ann").ask(f"Repeat {START + ep.seed}.", reply=Said)
            return {"number": said.number}
        """,
        """
        def run(seeds):
            return murmur.run(counting, name="cells", model="lab/small", seeds=seeds)
        run(1)
        said = "another cell's"
        print(sorted(run(2).table("measures").value), run(2).debug(counting))
        """,
        """
        START = 5
        try:
            run(2)
        except murmur.InputError as error:
            print(error)
        """,
    ]
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(textwrap.dedent(cell)) for cell in cells]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": project}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.outputs]
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert "[5.0, 6.0] {'number': 5}" in printed
    assert "code that has since changed" in printed
    assert len(model.asked) == 2

    page = murmur.open("cells").report().html
    assert "class Said" in page
    assert "START = 4" in page


def test_an_episodes_types_are_checked(tmp_path):
    (tmp_path / "typed.py").write_text(
        textwrap.dedent("""
        import murmur_sim as murmur

        @murmur.recorded
        def fetch(word: str) -> list[str]:
            return [word]

        async def episode(ep: murmur.Episode) -> dict[str, int]:
            ann = ep.agent("ann")
            reveal_type(await ann.ask("Hi"))
            reveal_type(await ann.ask("Hi", reply=int, otherwise=None))
            reveal_type(await fetch("a"))
            return {"n": await ann.ask("Hi", reply=int)}

        murmur.run(episode, seeds=2, grid={"a": [1, 2]})
        """)
    )
    cache = f"--cache-dir={sys.prefix}/mypy-cache-of-tests"
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", cache, "typed.py", EXAMPLES / "audit.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    revealed = [line.split('"')[1] for line in checked.stdout.splitlines() if "Revealed" in line]
    assert revealed == ["str", "int | None", "list[str]"], checked.stdout
    assert checked.returncode == 0, checked.stdout


def test_a_script_plays_in_a_host_as_it_would_by_itself(project, model):
    (project / "rates.py").write_text("RATE = 1")
    (project / "script.py").write_text(
        textwrap.dedent("""
        from __future__ import annotations
        import dataclasses, enum, functools, typing
        from random import shuffle
        import murmur_sim as murmur
        from murmur_sim._host.code import Code
        from murmur_sim._host.packing import pack, unpack
        import rates

        if typing.TYPE_CHECKING:
            from decimal import Decimal

        NAMES = {f"agent {n}" for n in range(12)}

        @dataclasses.dataclass(slots=True)
        class Stake:
            size: int
            share: Decimal | None = None

        class Pot:
            __slots__ = ("stake",)

        POT = Pot()
        POT.stake = Stake(3)
        Coin = dataclasses.make_dataclass("Coin", [("side", str, "heads")])

        @functools.singledispatch
        def worded(value: Decimal) -> str:
            return Coin().side

        @worded.register(Stake)
        def _(value):
            return f"{value.size} on {worded(None)}"

        class Mood(enum.Enum):
            GLAD = "glad"

        @functools.cache
        def tools():
            def feel(mood: Mood): ...
            return [feel]

        async def episode(ep):
            names = list(NAMES)
            shuffle(names)
            names.append(worded(POT.stake))
            await ep.agent("ann").ask(" ".join(names) * rates.RATE, tools=tools())

        if __name__ == "__main__":
            print(murmur.plan(episode, model="lab/small", prompts=True).details["prompts"][0])
            print(Code(unpack(pack(episode))).digest)
            rates.RATE = 5
            murmur.plan(episode, model="lab/small")
        """)
    )
    first, second = (
        subprocess.run([sys.executable, "script.py"], capture_output=True, text=True) for _ in "12"
    )
    assert "glad" in first.stdout, first.stderr
    assert "3 on heads" in first.stdout
    assert first.stdout == second.stdout

    # A cluster's host loads the same function from its file.
    program = "import script; print(script.Code(script.episode).digest)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert first.stdout.endswith(loaded)
    from_file = {"python": "script.py:episode", "params": {"model": "lab/small"}}
    assert first.stdout.startswith(str(murmur.plan(from_file, prompts=True).details["prompts"][0]))
    assert "rates.RATE is not what its module gives it" in first.stderr
