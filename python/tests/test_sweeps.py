"""What a notebook does. `npm test` runs these embedded, and again on a cluster."""

import gzip
import html
import json
import os
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import MARKUP

import murmur_sim as murmur

ITEMS = pd.DataFrame({"id": ["a", "b"], "base": [10, 20], "note": ["first", np.nan]})


def echo(**changes):
    """The model repeats `base + bonus + seed`, so every measure is known beforehand."""
    ask = {
        "ask": "reader",
        "name": "repeat",
        "prompt": "Repeat {{ item.base + bonus + seed }} now.",
        "reply": {"said": {"type": "integer", "min": 0, "max": 99}, "why": {"type": "text"}},
    }
    return {
        "items": ITEMS,
        "seeds": 2,
        "params": {"model": "lab/small", "system": "Be exact."},
        "grid": {"bonus": np.array([0, 5])},
        "protocol": {
            "rounds": 2,
            "roles": {"reader": {"system": "{{ system }}"}},
            "each_round": [ask],
            "measures": {"number": "mean(reader.said)", "noted": "item.note is defined"},
        },
        **changes,
    }


@pytest.fixture(scope="module")
def sweep():
    os.environ.pop("PYTEST_CURRENT_TEST", None)
    return murmur.run(echo(name="echo"), progress=False)


def test_a_dict_with_a_frame_of_items_gives_the_measures_that_arithmetic_does(sweep):
    measures = sweep.table("measures").set_index("measure")
    numbers, noted = measures.loc["number"], measures.loc["noted"]

    assert len(numbers) == 8
    assert list(numbers.value) == list(
        numbers["item"].map({"a": 10, "b": 20}) + numbers.bonus + numbers.seed
    )
    assert list(noted.value) == list(noted["item"] == "a")


def test_columns_have_their_types_and_are_nullable_only_where_a_value_is_missing(sweep):
    turns = sweep.table("turns")
    assert [str(turns[name].dtype) for name in ["round", "valid"]] == ["int64", "bool"]
    assert set(turns.value[turns.field == "why"]) == {MARKUP}

    gaps = {
        "name": "gaps",
        "grid": {"count": [None, 3], "flag": [True, None]},
        "protocol": {
            "roles": {"idle": {"script": {"x": "1"}}},
            "each_round": [{"ask": "all", "reply": {"x": {"type": "integer"}}}],
            "measures": {"both": "count is none and flag is none"},
        },
    }
    frame = murmur.run(gaps).table("measures")
    assert [str(frame[name].dtype) for name in ["count", "flag"]] == ["Int64", "boolean"]
    assert [frame["count"].sum(), frame.flag.isna().sum()] == [6, 2]


def test_plan_counts_and_shows_prompts_without_a_call(model):
    plan = murmur.plan(echo(), seeds=range(3), prompts=True)

    assert (plan.episodes, plan.calls, plan.cost, model.asked) == (12, 24, None, [])
    assert "Repeat 10 now." in repr(plan)


def test_a_dict_without_a_name_resumes_and_extends_until_its_design_changes(model, capsys):
    first = murmur.run(echo(seeds=1))
    assert "4 of 4 episodes" in capsys.readouterr().err

    assert murmur.run(echo(seeds=1)).name == murmur.run(echo(seeds=2)).name == first.name
    assert len(model.asked) == first.status().totals["calls"] == 16
    assert murmur.plan(echo(), items=ITEMS.head(1)).name != first.name
    assert murmur.plan(echo(), set={"system": "Be brief."}).name != first.name


def test_paths_in_a_dict_are_beside_the_working_directory_and_in_a_file_beside_it(project):
    folder = project / "design é"
    folder.mkdir()
    ITEMS.to_csv(folder / "items.csv", index=False)
    (folder / "system.txt").write_text("From a file.")

    def naming(inside):
        params = {"model": "lab/small", "system": {"file": f"{inside}system.txt"}}
        return echo(items=f"{inside}items.csv", params=params, grid={"bonus": [0]})

    (folder / "sweep.json").write_text(json.dumps(naming("")))
    for source in [naming("design é/"), Path("design é/sweep.json")]:
        plan = murmur.plan(source, prompts=True)
        assert plan.episodes == 4
        assert "From a file." in repr(plan)


def test_errors_carry_murmurs_message_and_place(sweep, project):
    (project / "bad.yaml").write_text("study: network-games\nparams:\n  agnets: 3\n")
    with pytest.raises(murmur.InputError, match=r'bad.yaml:3: .*did you mean "agents"') as bad:
        murmur.run("bad.yaml")
    assert bad.value.problems[0]["line"] == 3

    with pytest.raises(murmur.InputError, match=r"^arguments: seeds: "):
        murmur.run(echo(), seeds=0)
    with pytest.raises(murmur.InputError, match='the row at items:2 has no "base"'):
        murmur.run(echo(), items=ITEMS.assign(base=[1, None]))
    with pytest.raises(murmur.NotFoundError, match='did you mean "measures"'):
        sweep.table("measure")
    with pytest.raises(murmur.NotFoundError, match="absent"):
        murmur.open("absent")


def test_a_paused_sweep_raises_warns_in_its_tables_and_goes_on_once_its_limit_is_lifted():
    with pytest.raises(murmur.IncompleteError, match=r"Paused: .*calls") as paused:
        murmur.run(echo(name="capped", limits={"calls": 3}))
    assert str(pickle.loads(pickle.dumps(paused.value))) == str(paused.value)

    capped = paused.value.sweep
    with pytest.warns(murmur.MurmurWarning, match="unfinished episodes") as warned:
        capped.table("calls")
    assert warned[0].filename == __file__

    assert capped.resume(limits={"calls": None}).status().episodes["completed"] == 8
    capped.remove()
    assert "capped" not in murmur.sweeps()


def test_an_interrupt_pauses_and_the_same_call_goes_on_without_paying_twice(model):
    def interrupt():
        model.wait_for(4)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    model.allow(3)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt, match="Paused"):
        murmur.run(echo(name="interrupted"))

    model.allow(99)
    assert murmur.open("interrupted").status().state == "paused"
    assert murmur.run(echo(name="interrupted")).status().state == "complete"
    assert len(model.asked) == 16


def test_calls_can_have_the_exact_prompts_and_are_otherwise_as_they_were(model):
    sweep = murmur.run(echo(name="prompted", seeds=1))
    plain, calls = sweep.table("calls"), sweep.table("calls", prompts=True)

    sent = sorted(json.dumps(body["messages"]) for body in model.asked)
    assert sorted(json.dumps(json.loads(messages)) for messages in calls.messages) == sent
    assert [json.loads(text)[-1]["content"] for text in calls.messages] == list(calls.prompt)
    assert (set(calls.role), set(calls.system)) == ({"reader"}, {"Be exact."})

    rest = calls.drop(columns=["role", "system", "prompt", "messages"])
    pd.testing.assert_frame_equal(rest.rename(columns={"param_system": "system"}), plain)


def test_the_report_is_on_disk_and_shows_itself_in_a_frame_without_scripts(sweep, project):
    report = sweep.report()

    assert report.path == project / "reports/echo/report.html"
    assert "<svg" in report.html
    assert report.findings[0] in repr(report)
    assert report._repr_html_().startswith('<iframe title="Report" sandbox srcdoc="&lt;!doctype')
    assert report._repr_html_().count("<") == 2


def test_power_sizes_a_sweep_from_a_pilot_and_its_report_can_cover_the_first_seeds(project):
    protocol = {
        "roles": {"counter": {"script": {"count": "seed * step"}}},
        "each_round": [{"ask": "all", "reply": {"count": {"type": "integer"}}}],
        "measures": {"total": "sum(all.count)"},
    }
    pilot = murmur.run({"name": "pilot", "grid": {"step": [1, 3]}, "protocol": protocol}, seeds=5)

    # The differences are 2, 4, 6, 8 and 10. For one SD, statsmodels' power at the level that
    # sign flips attain is just under 0.8 with 10 pairs.
    power = pilot.power(10**0.5)
    assert (power.measure, power.axis, power.seeds) == ("total", "step", 11)
    assert power.details["pilot"]["sd"] == pytest.approx(10**0.5)
    assert power.details["summary"][0] in repr(power)

    early = pilot.report(seeds=3).path.parent
    assert early == project / "reports/pilot@3-seeds"
    assert list(pd.read_csv(early / "tables/contrasts.csv").difference) == [4]


def test_a_models_text_stays_text_in_a_transcript(sweep):
    episode = sweep.table("episodes").episode.iloc[-1]
    transcript = sweep.transcript(episode)
    shown = transcript._repr_html_()

    assert (transcript.episode, len(transcript.calls)) == (episode, 2)
    assert html.escape("<img src=x onerror=") in shown
    assert "<img" not in shown
    assert "\x1b" not in shown + repr(transcript)


def test_events_can_be_selected_and_continued(sweep):
    ended = list(sweep.events("episode.completed"))

    assert [event["data"] for event in ended] == [{"rounds": 2}] * 8
    rest = sweep.events("episode.completed", after=ended[5]["position"], follow=True)
    assert list(rest) == ended[6:]


def test_a_fork_measures_a_forced_reply(sweep):
    episodes = sweep.table("episodes").query("item == 'a' and bonus == 0 and seed == 1").episode
    order = {"round": 2, "agent": 0, "reply": {"said": np.int64(50), "why": "So."}, "branches": 2}

    assert sweep.plan_fork(episodes, **order).episodes == 4
    contrasts = sweep.fork(episodes, **order).table("contrasts")
    assert list(contrasts.query("measure == 'number'").difference) == [50 - 11]

    with pytest.raises(murmur.InputError, match="episodes: none is given"):
        sweep.fork(episodes[:0], **order)


def test_a_fork_takes_who_forgets_as_a_seat_or_as_any_collection(sweep):
    plans = [sweep.plan_fork(round=2, forget=it) for it in (np.int64(0), {0}, range(1))]

    assert len({plan.name for plan in plans}) == 1
    assert "agent 0 loses its memory" in str(plans[0])
    with pytest.raises(murmur.InputError, match="there is no agent 99"):
        sweep.fork(round=2, forget=[0, 99])


def test_a_score_gives_a_verdict_per_episode_and_export_writes_every_table(sweep, project):
    question = {"ask": "Was it exact?", "judge": "lab/small", "scale": (0, 3)}

    assert sweep.plan_score("exact", **question).episodes == 8
    scores = sweep.score("exact", **question)
    assert (len(scores), set(scores.reason)) == (8, {MARKUP})

    files = sweep.export("all")
    assert [file.stem for file in files] == sweep.tables()
    assert {"calls", "measures", "scores", "summary"} <= set(sweep.tables())
    assert len(pd.read_parquet(project / "all/scores.parquet")) == 8


def test_measures_come_from_a_frame_or_a_function_and_are_archived_and_verified(tmp_path):
    sweep = murmur.run(echo(name="measured"), progress=False)
    added = sweep.add_measures(lambda turns: {"rows": len(turns), "big": turns.bonus[0] > 0})
    assert [(it["name"], it["episodes"]) for it in added.measures] == [("rows", 8), ("big", 8)]

    said = sweep.table("variables").groupby("episode").said.sum().astype(float)
    said.iloc[0] = np.nan
    assert "said: added, with a value for 7 of 8" in repr(sweep.add_measures(said))

    # Two rounds have two fields each, and repeat a number that the bonus raises by 5.
    assert set(sweep.table("added_measures").query("measure == 'rows'").value) == {4}
    differences = sweep.table("contrasts").set_index("measure").difference
    assert (differences["big"], differences["said"]) == (1, 10)

    with pytest.raises(murmur.InputError, match="return its measures by name"):
        sweep.add_measures(len)
    with pytest.raises(murmur.InputError, match=r"measures:2: episode .* is also in row 1"):
        sweep.add_measures(pd.DataFrame({"episode": [said.index[0]] * 2, "twice": [1, 2]}))

    assert b"measure.added" in gzip.decompress(sweep.archive(tmp_path / "sweep.gz").read_bytes())
    verified = sweep.verify()
    assert (verified.episodes, verified.problems) == (8, [])
