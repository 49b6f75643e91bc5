"""What Murmur answers with. Each shows itself as the command would, and `details` has its JSON."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Keep a model's text from moving a terminal's cursor or reversing its lines."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


@dataclass(frozen=True, repr=False)
class Result:
    """An answer of the API. `details` is all of it, as `--json` prints it."""

    details: dict[str, Any]
    text: str

    def __repr__(self) -> str:
        return inert(self.text)


R = TypeVar("R", bound=Result)


def result_from(kind: type[R], answer: dict[str, Any]) -> R:
    """Give a result's fields their values from the bridge's answer."""
    details = {key: value for key, value in answer.items() if key != "text"}
    given = {**answer, "details": details}
    return kind(**{part.name: given[part.name] for part in fields(kind)})


@dataclass(frozen=True, repr=False)
class Plan(Result):
    """What a sweep, fork or score would take. `calls` is the most, before re-asks."""

    name: str
    episodes: int
    calls: int
    tokens: int
    cost: float | None
    warnings: list[str]


class EpisodeCounts(TypedDict):
    """A sweep's episodes, by how far they are."""

    total: int
    completed: int
    pending: int
    failed: int
    abandoned: int


class Totals(TypedDict):
    """What a sweep has paid for. `cost` is None without prices."""

    calls: int
    tokens: int
    cost: float | None


@dataclass(frozen=True, repr=False)
class Status(Result):
    """A sweep's progress and spend, and why anything waits or failed."""

    name: str
    study: str
    state: Literal["running", "paused", "stopped", "complete", "failed"]
    episodes: EpisodeCounts
    totals: Totals
    warnings: list[str]


@dataclass(frozen=True, repr=False)
class Power(Result):
    """How many `seeds` an effect needs: None without an effect, or if no number is enough."""

    measure: str
    axis: str
    seeds: int | None
    warnings: list[str]


class AddedMeasure(TypedDict):
    """What became of one measure, and how many `episodes` have a value of it."""

    name: str
    outcome: Literal["added", "replaced", "unchanged", "withdrawn"]
    episodes: int


@dataclass(frozen=True, repr=False)
class Measures(Result):
    """The measures that were added to a sweep with so many `finished` episodes."""

    measures: list[AddedMeasure]
    finished: int


class Difference(TypedDict):
    """How an episode differs from its replay."""

    episode: str
    problem: str


@dataclass(frozen=True, repr=False)
class Verification(Result):
    """How many `episodes` were replayed. A sound sweep has no `problems`."""

    episodes: int
    problems: list[Difference]


class Event(TypedDict):
    """A CloudEvents envelope. `subject` is the episode, and `position` the cursor."""

    specversion: str
    id: str
    source: str
    type: str
    time: str
    subject: str
    datacontenttype: str
    sweep: str
    study: str
    seq: int
    position: int
    data: dict[str, Any]


@dataclass(frozen=True, repr=False)
class Report:
    """A report on disk. `path` is its page, with `figures/` and `tables/` beside it."""

    path: Path
    findings: list[str]
    warnings: list[str]
    html: str = field(compare=False)

    def __repr__(self) -> str:
        cautions = [f"Warning: {warning}" for warning in self.warnings]
        return inert("\n".join([*self.findings, *cautions, f"Report: {self.path}"]))

    def _repr_html_(self) -> str:
        # The frame keeps the two pages' styles apart, and the base keeps links inside the frame.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe title="Report" sandbox srcdoc="{html.escape(page)}" '
            'style="width: 100%; height: 42em; border: 0"></iframe>'
        )
