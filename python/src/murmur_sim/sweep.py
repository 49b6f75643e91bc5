"""A stored sweep, and all that can be asked of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import pandas as pd

from ._connection import Connection
from ._frame import read_frame
from ._host.code import Code
from ._host.load import check
from ._host.packing import pack
from ._measures import MeasureFunction, frame_of, sheet_of
from ._plain import plain
from ._progress import last_of
from ._warn import warn
from .episode import EpisodeFunction, start_run
from .errors import EpisodeError, IncompleteError, InputError, MurmurError
from .results import Event, Measures, Plan, Power, Report, Status, Verification, inert, result_from
from .transcript import Transcript


class Sweep:
    """A sweep in an embedded folder or on a cluster. `run` and `open` give one."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self.name = name

    def __repr__(self) -> str:
        return f"<Sweep {self.name}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self.status()))

    def status(self) -> Status:
        """Return the progress and spend, and why anything waits or failed."""
        return result_from(Status, self._call("status"))

    def tables(self) -> list[str]:
        """List the names that `table` takes. This runs the analysis."""
        return list(self._call("tables"))

    def table(self, name: str, /, *, prompts: bool = False, **options: object) -> pd.DataFrame:
        """Return a metric or analysis table, with a column per parameter.

        Integers and booleans are `int64` and `bool`, or `Int64` and `boolean` where a value is
        missing. An unfinished sweep gives the rows so far, with a `MurmurWarning`.

        Args:
            name: Such as `measures`, `calls`, `summary` or `contrasts`.
            prompts: Add `role`, `system`, `prompt` and `messages` to the table `calls`.
            **options: Settings of the study's analysis.
        """
        self._warn_of_gaps()
        with TemporaryDirectory(prefix="murmur-") as folder:
            file = Path(folder, "table.parquet")
            self._call("table", table=name, prompts=prompts, options=options, out=file)
            return read_frame(file)

    def export(
        self,
        out: str | os.PathLike[str],
        *,
        format: Literal["parquet", "csv", "jsonl"] = "parquet",
        prompts: bool = False,
        **options: object,
    ) -> list[Path]:
        """Write every table into the folder `out`, and return the files."""
        self._warn_of_gaps()
        files = self._call(
            "export", out=absolute(out), format=format, prompts=prompts, options=options
        )
        return [Path(file) for file in files]

    def report(
        self,
        *others: Sweep | str,
        out: str | os.PathLike[str] | None = None,
        seeds: int | None = None,
        extensions: int | None = None,
        **options: object,
    ) -> Report:
        """Write the report, which shows itself in a notebook.

        Args:
            *others: Sweeps of the same study to compare this with. `sweep` is then an axis.
            out: The folder. By default `reports/NAME`.
            seeds: Cover only so many of the first seeds.
            extensions: Cover only so many extensions. 0 is the sweep as it was first run.
            **options: Settings of the study's analysis.
        """
        names = [self.name, *(other if isinstance(other, str) else other.name for other in others)]
        for name in names:
            Sweep(self._connection, name)._warn_of_gaps()

        size = {"extensions": extensions, "seeds": seeds}
        place = {"out": absolute(out) if out else None, "cwd": Path.cwd()}
        written = self._connection.call("report", sweeps=names, options=options, **size, **place)
        path = Path(written["path"])
        return Report(path, written["findings"], written["warnings"], path.read_text("utf-8"))

    def transcript(self, episode: str | None = None) -> Transcript:
        """Replay an episode: one named in a table's column `episode`, or else the first."""
        return result_from(Transcript, self._call("episode", episode=episode))

    def debug(self, function: EpisodeFunction, episode: str | None = None) -> dict[str, Any]:
        """Play one episode in this process on its stored replies, and return its measures.

        A debugger stops in it, and its errors are raised here. No model or recorded function is
        called, and nothing is stored, so the function may have been edited.

        Args:
            function: The episode's function.
            episode: One named in a table's column `episode`. By default the first that failed, or
                else the first.

        Raises:
            NotFoundError: The function asks something to which no reply is stored.
        """
        check(function)
        if episode is None:
            failed = [name for it in self._call("status")["failures"] for name in it["episodes"]]
            episode = failed[0] if failed else self.transcript().episode

        message = self._call("relay", episode=episode, round=1, requests=[])
        run = start_run(function, Code(function), message["setting"])
        try:
            while (outcome := run.step(message))["state"] != "ended":
                requests = outcome.get("requests", [])
                round = run.round if requests else run.round + 1
                message = self._call("relay", episode=episode, round=round, requests=requests)
        finally:
            run.abandon()
        return dict(outcome["facts"][-1]["measures"])

    def events(self, *types: str, after: int = 0, follow: bool = False) -> Iterator[Event]:
        """Yield the events in the order of the log.

        Args:
            *types: Only these, such as `agent.acted`.
            after: The `position` of the last event that you have.
            follow: Wait for more, until the sweep has ended.
        """
        return self._connection.stream(
            "events", sweep=self.name, types=types, after=after, follow=follow
        )

    def power(
        self,
        effect: float | None = None,
        *,
        measure: str | None = None,
        axis: str | None = None,
        power: float | None = None,
    ) -> Power:
        """Take this sweep for a pilot, and say how many seeds an effect would need.

        Args:
            effect: In the measure's units. Without it, say what this sweep could detect.
            measure: By default that of the sweep's `primary`, or its headline.
            axis: By default that of the sweep's `primary`.
            power: The chance of finding the effect. By default 0.8.
        """
        answer = self._call("power", effect=effect, measure=measure, axis=axis, power=power)
        return result_from(Power, answer)

    def fork(
        self,
        episodes: str | Iterable[str] | None = None,
        *,
        round: int | Literal["all"],
        agent: int | str | None = None,
        reply: str | Mapping[str, object] | None = None,
        step: str | None = None,
        set: Mapping[str, object] | None = None,
        forget: int | str | Iterable[int | str] | None = None,
        branches: int | None = None,
        name: str | None = None,
        limits: Mapping[str, float | None] | None = None,
        wait: bool = True,
        progress: bool = True,
    ) -> Sweep:
        """Change one thing in the middle of finished episodes, and return the new sweep.

        Its table `contrasts` has the effect. Asking for the same again resumes it.

        Args:
            episodes: The parents. By default every finished episode.
            round: Where to fork. `"all"` resamples from each round.
            agent: Whose reply is forced, or whose model is set: a seat from 0, or a name.
            reply: The forced reply, as the model would have written it. A dict is sent as JSON.
            step: Which ask, if the agent had several in that round.
            set: Parameters or world variables to change from that round on. With `agent`, the
                `model` of that seat alone.
            forget: Who loses its memory as that round starts: a seat, a name, several, or `"all"`.
            branches: Continuations of each parent in each arm.
            name: Of the new sweep.
            limits: The `calls`, `tokens` or `cost` at which it pauses. By default this sweep's,
                and `None` lifts one.
            wait: As for `run`.
            progress: As for `run`.
        """
        order = _fork_order(
            episodes, reply, forget, round=round, agent=agent, step=step, set=set, branches=branches
        )
        arguments = {**order, "sweep": self.name, "name": name, "limits": limits}
        return start(self._connection, "fork", arguments, wait=wait, progress=progress)

    def plan_fork(self, episodes: str | Iterable[str] | None = None, **order: Any) -> Plan:
        """Check a fork and count its calls, from the arguments that `fork` takes."""
        return result_from(Plan, self._call("planFork", **_fork_order(episodes, **order)))

    def score(
        self,
        name: str,
        *,
        ask: str,
        judge: str | Mapping[str, object],
        scale: tuple[int, int] | None = None,
        per: Literal["episode", "turn"] = "episode",
        conversation: bool | None = None,
        limits: Mapping[str, float] | None = None,
        progress: bool = True,
    ) -> pd.DataFrame:
        """Ask a judge about each finished episode, and return its rows of the table `scores`.

        The score becomes a measure of this sweep. Asking for the same again makes no call.

        Args:
            name: Of the measure.
            ask: The question.
            judge: A model, as `endpoint/name` or with its settings.
            scale: The least and the greatest answer. Without it, yes is 1 and no is 0.
            per: What gets a verdict.
            conversation: False sends the turns in one message, which a cache may not serve.
            limits: The `calls`, `tokens` or `cost` at which it pauses.
            progress: As for `run`.
        """
        question = _question(scale, name=name, ask=ask, judge=judge, per=per, limits=limits)
        arguments = {**question, "conversation": conversation, "sweep": self.name}
        start(self._connection, "score", arguments, wait=True, progress=progress)

        scores = self.table("scores")
        return scores[scores["score"] == name].reset_index(drop=True)

    def plan_score(self, name: str, **question: Any) -> Plan:
        """Check a score and count its calls, from the arguments that `score` takes."""
        plan = self._call("planScore", name=name, prompts=True, **_question(**question))
        return result_from(Plan, plan)

    def add_measures(
        self, measures: pd.DataFrame | pd.Series[Any] | MeasureFunction, *, table: str = "turns"
    ) -> Measures:
        """Add measures of your own to the finished episodes. They join the analysis as exploratory.

        A measure replaces an added one of its name whole, and one without any value withdraws it.

        Args:
            measures: A DataFrame with a column or index `episode`, and a column of numbers or
                booleans for each measure. Or a function that takes one episode's rows of `table`,
                and returns its measures by name. None and NaN are missing.
            table: Whose rows the function gets, such as `variables` or `calls`.
        """
        if callable(measures):
            # Episodes first, so that none counts as finished whose rows were read before it was.
            episodes = self.table("episodes")
            finished = episodes["episode"][episodes["status"] == "completed"]
            measures = frame_of(measures, finished, self.table(table))
        return result_from(Measures, self._call("addMeasures", **sheet_of(measures)))

    def archive(self, out: str | os.PathLike[str]) -> Path:
        """Write the whole sweep to one gzipped file, which `murmur import` opens anywhere."""
        self._call("archive", out=(path := absolute(out)))
        return path

    def verify(self, function: EpisodeFunction | None = None) -> Verification:
        """Replay the sweep from its stored replies, and compare the log and the tables.

        No model is called. Any `problems` of the result also give a `MurmurWarning`.

        Args:
            function: A Python episode's function, to play that again too.
        """
        result = result_from(
            Verification, self._call("verify", python=function and packed(function))
        )
        if result.problems:
            warn(result.text)
        return result

    def wait(self, *, progress: bool = True) -> Sweep:
        """Wait until it is complete. An interrupt ends the waiting, and the sweep goes on.

        Raises:
            IncompleteError: It paused, or ended with failures.
        """
        with closing(self._connection.stream("watch", sweep=self.name)) as statuses:
            status = last_of(statuses, progress=progress)

        if status["state"] != "complete":
            error = IncompleteError(inert(status["text"]))
            error.sweep = self
            raise error

        for gap in status["gaps"]:
            warn(gap)
        return self

    def pause(self) -> None:
        """Start no more calls. Those in flight finish and are stored."""
        self._call("pause")

    def resume(
        self,
        *,
        limits: Mapping[str, float | None] | None = None,
        wait: bool = True,
        progress: bool = True,
    ) -> Sweep:
        """Go on, perhaps with other `limits` (`None` lifts one), and try failed episodes again."""
        arguments = {"sweep": self.name, "limits": limits}
        return start(self._connection, "resume", arguments, wait=wait, progress=progress)

    def remove(self) -> None:
        """Delete the sweep for good, with its replies and scores."""
        self._call("remove")

    def _call(self, operation: str, /, **arguments: object) -> Any:
        return self._connection.call(operation, sweep=self.name, **arguments)

    def _warn_of_gaps(self) -> None:
        for gap in self._call("status")["gaps"]:
            warn(gap)


def start(
    connection: Connection,
    operation: str,
    arguments: Mapping[str, object],
    *,
    wait: bool,
    progress: bool,
) -> Sweep:
    """Start a sweep, and pause it again if the caller is interrupted."""
    connection.refresh()

    # In a thread, so that an interrupt cannot lose the name of a sweep that does start.
    thread = ThreadPoolExecutor(1)
    started = thread.submit(
        lambda: Sweep(connection, connection.call(operation, **arguments)["name"])
    )
    try:
        thread.shutdown(wait=False)
        if refusal := started.exception():
            is_ours = isinstance(refusal, MurmurError)
            raise refusal.with_traceback(None) if is_ours else refusal
        sweep = started.result()
        return sweep.wait(progress=progress) if wait else sweep
    except KeyboardInterrupt:
        if started.exception():
            raise
        started.result().pause()
        raise KeyboardInterrupt("Paused, and nothing is lost. Run it again to go on.") from None


def packed(function: EpisodeFunction) -> Mapping[str, Any]:
    """Give a function in the form that the bridge starts hosts from."""
    try:
        check(function)
        return pack(function)
    except EpisodeError as error:
        raise InputError(str(error)) from None


def absolute(path: str | os.PathLike[str]) -> Path:
    """Fix a path now, since the bridge does not follow Python's working directory."""
    return Path(path).expanduser().absolute()


def _fork_order(
    episodes: str | Iterable[str] | None,
    reply: str | Mapping[str, object] | None = None,
    forget: int | str | Iterable[int | str] | None = None,
    **others: object,
) -> dict[str, object]:
    parents = [episodes] if isinstance(episodes, str) else episodes
    if parents is not None and not (parents := list(dict.fromkeys(parents))):
        raise InputError("episodes: none is given; leave this out to fork every finished episode")

    if isinstance(reply, Mapping):
        reply = json.dumps(plain(reply, ("reply",)), ensure_ascii=False)
    if isinstance(forget, Iterable) and not isinstance(forget, str):
        forget = list(forget)
    return {**others, "episodes": parents, "reply": reply, "forget": forget}


def _question(scale: tuple[int, int] | None = None, **others: object) -> dict[str, object]:
    if scale is not None and len(scale) != 2:
        raise InputError("scale: give the least and the greatest answer, such as (1, 5)")
    return {**others, "scale": scale and {"min": scale[0], "max": scale[1]}}
