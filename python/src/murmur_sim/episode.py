"""What an episode's function is given."""

from __future__ import annotations

import difflib
import inspect
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from typing import Any

from ._host.code import Code
from ._host.doubtful import guarded
from ._host.run import Run
from ._host.values import Json, cell_of, figure_of, jsonable, name_of, settings_of, text_of
from .agent import Agent
from .errors import EpisodeError

EpisodeFunction = Callable[["Episode"], Awaitable[Mapping[str, Any] | None]]


class _NoAttributeError(EpisodeError, AttributeError):
    pass


class _NoKeyError(EpisodeError, KeyError):
    __str__ = Exception.__str__


class Fields:
    """Parameters, or an item's columns, to read by attribute or by key."""

    _values: Callable[[], Json]

    def __init__(self, what: str, values: Callable[[], Json], read: set[str]) -> None:
        vars(self).update(_what=what, _values=values, _read=read)

    def __getitem__(self, name: str) -> Any:
        values = self._values()
        if name not in values:
            raise _NoKeyError(self._lack(name))
        self._read.add(name)
        return values[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in self._values():
            return self[name]

        # A mapping's methods give way to a parameter of their name.
        if name == "get":
            return self._get
        if name in ("keys", "values", "items"):
            return getattr({key: self[key] for key in self}, name)
        raise _NoAttributeError(self._lack(name))

    def __setattr__(self, name: str, value: object) -> None:
        raise EpisodeError(f"{self._what} cannot be changed; copy the value to a variable")

    def __contains__(self, name: object) -> bool:
        return name in self._values()

    def __iter__(self) -> Iterator[str]:
        return iter(self._values())

    def __len__(self) -> int:
        return len(self._values())

    def __repr__(self) -> str:
        return repr({key: self[key] for key in self})

    def _get(self, name: str, default: object = None) -> Any:
        return self[name] if name in self._values() else default

    def _lack(self, name: str) -> str:
        return f'{self._what} has no "{name}"; {_nearest(str(name), self)}'


class Episode:
    """One episode: a cell of the grid, played with one seed and one item.

    Attributes:
        params: The cell's parameters. One that a fork changes has its new value from that round.
        item: The columns of its row of `items`, with `id`. It is empty in a sweep without items.
        seed: Episodes with the same seed and item are paired across cells.
        records: By name, the values that `record` was given so far.
    """

    def __init__(self, run: Run) -> None:
        item: Json = guarded(run.setting["item"] or {})
        self.params = Fields("ep.params", lambda: run.params, run.read)
        self.item = Fields("ep.item", lambda: item, set())
        self.seed: int = run.setting["seed"]
        self.records: dict[str, list[Any]] = {}
        self._run = run
        self._has_looped = False

    @property
    def round(self) -> int:
        """From 1."""
        return self._run.round

    @property
    def now(self) -> float:
        """The virtual clock, in seconds from 0. Only `asyncio.sleep` and timeouts move it."""
        return self._run.loop.time()

    def agent(
        self,
        name: str,
        role: str | None = None,
        model: str | Mapping[str, Any] | None = None,
        system: str | None = None,
        memory: int | None = None,
    ) -> Agent:
        """Make an agent, at any time.

        Args:
            name: Unique in the episode. Its sampling seeds follow from it.
            role: What it is in tables. By default "agent".
            model: A name or a mapping of settings. By default the parameter `model`.
            system: Its system prompt.
            memory: How many exchanges it keeps. By default all.
        """
        if not isinstance(name, str) or not 0 < len(name) <= 200:
            raise EpisodeError(f"an agent's name is a str of up to 200 characters, not {name!r}")
        if name in self._run.seats:
            raise EpisodeError(
                f'there already is an agent "{name}"; make each once, before the rounds, '
                "or give this one another name"
            )
        if memory is not None and (type(memory) is not int or memory < 0):
            raise EpisodeError(f"memory is a number of exchanges, or None for all, not {memory!r}")

        seat, role = len(self._run.seats), text_of(role or "agent", "a role")
        system = system and text_of(system, f"the system prompt of {name}")
        model = jsonable(settings_of(model), f"the model of {name}")
        self._run.seats[name] = seat

        about = {"name": name, "role": role, "system": system or None, "memory": memory}
        self._run.add({"type": "agent.joined", "agent": seat, **about})
        agent = self._run.agents[seat] = Agent(self._run, seat, name, role, model, system, memory)
        return agent

    def rounds(self, most: int) -> AsyncIterator[int]:
        """Give the numbers of up to `most` rounds, to `async for`. A later loop counts on.

        A round is what is committed, drawn and forked. What comes before the loop is part of round
        1, and what follows it part of the last.
        """
        count = figure_of(most, "the number of rounds")
        if count is None or count < 0 or count != int(count):
            raise EpisodeError(f"the number of rounds must be a whole number, not {most!r}")
        return _Rounds(self, int(count))

    def record(self, **values: object) -> None:
        """Keep numbers or booleans for this round. None is missing."""
        for name, value in values.items():
            figure = figure_of(value, f'the record "{name_of(name, "a record")}"')
            if self._run.count("record", name) > 1:
                raise EpisodeError(
                    f'"{name}" is recorded twice in round {self.round}, and a record has one value '
                    "a round. Loop over ep.rounds, or keep several values with ep.log"
                )
            self.records.setdefault(name, []).append(figure)
            number = None if figure is None else figure + 0
            position = list(self.records).index(name)
            self._run.add(
                {"type": "value.recorded", "name": name, "value": number, "position": position}
            )

    def log(self, table: str, /, **row: object) -> None:
        """Add a row to a table of your own, which has `episode` and `round` already."""
        if name_of(table, "a table") in self._run.setting["taken"]:
            raise EpisodeError(f"every sweep has a table {table}; give yours another name")

        own = {"round": self.round, "seed": self.seed, "episode": None}
        own.update({"item": self.item["id"]} if self.item else {})
        for name in own.keys() & row.keys():
            if row.pop(name) != own[name] or name == "episode":
                raise EpisodeError(f"every row has its {name} already; give yours another name")

        cells = {
            name_of(name, "a column"): cell_of(value, f'the column "{name}" of {table}')
            for name, value in row.items()
        }
        self._run.add({"type": "row.logged", "table": table, "row": cells})

    def random(self, *labels: object) -> random.Random:
        """Return a generator that depends on the seed, the item and the labels, never on the cell.

        The same labels give the same draws again, so keep it, or add `ep.round` to them.
        """
        return self._run.chance.generator(jsonable(labels, "a label of ep.random"))


class _Rounds:
    def __init__(self, episode: Episode, most: int) -> None:
        self._episode, self._left = episode, most
        self._last: int | None = None

    def __aiter__(self) -> _Rounds:
        return self

    def __iter__(self) -> Iterator[int]:
        raise EpisodeError('write "async for" to loop over ep.rounds')

    async def __anext__(self) -> int:
        episode = self._episode
        if self._last not in (None, episode.round):
            raise EpisodeError("one loop over ep.rounds is inside another; make the inner a range")
        if self._left == 0:
            raise StopAsyncIteration

        if episode._has_looped:
            await episode._run.next_round()
        episode._has_looped = True
        self._left -= 1
        self._last = episode.round
        return episode.round


def start_run(function: EpisodeFunction, code: Code, setting: Json) -> Run:
    """Prepare an episode of this function, with the seed and the item that the engine gave."""

    async def play(run: Run) -> Json:
        returned = await function(Episode(run))
        if inspect.isawaitable(returned):
            raise EpisodeError(
                'what the episode returns has not been awaited; write "return await"'
            )
        if not isinstance(returned, Mapping | None):
            raise EpisodeError(
                f"an episode returns its measures by name, not a {type(returned).__name__}; "
                'write return {"name": value}'
            )

        measures = {
            name_of(name, "a measure"): figure_of(value, f'the measure "{name}"')
            for name, value in (returned or {}).items()
        }
        numbers = {name: None if value is None else value + 0 for name, value in measures.items()}
        booleans = [name for name, value in measures.items() if isinstance(value, bool)]
        return {"type": "episode.returned", "measures": numbers, "booleans": booleans}

    return Run(play, code, setting)


def _nearest(name: str, names: Iterable[str]) -> str:
    if close := difflib.get_close_matches(name, list(names), 1):
        return f'did you mean "{close[0]}"?'
    return f"it has {', '.join(names) or 'nothing'}"
