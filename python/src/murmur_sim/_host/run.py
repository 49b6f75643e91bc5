"""One episode under way: its function, run a step at a time.

A step hands the function the answers that it waited for, and runs it until all its tasks wait
again. What it then waits for goes out together, so the order in which replies arrive never shows.
"""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import json
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Generator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import EpisodeError
from .chance import Chance
from .code import Code
from .doubtful import guarded
from .forms import forget_types
from .loop import Loop, Task
from .values import Json, model_of

if TYPE_CHECKING:
    from ..agent import Agent

MOST_STEPS_PER_ROUND = 10_000

_playing = threading.local()


def current() -> Run | None:
    """Return the episode whose code this thread is running."""
    return getattr(_playing, "run", None)


@dataclass
class Wait:
    request: Json
    """What the engine is asked for."""
    place: list[object]
    """Tells it from the others of its round, alike in every cell."""
    future: asyncio.Future[Json]
    perform: Callable[[], Awaitable[Json]] | None = None
    """How a recorded function's result comes about, if it is not stored."""


class Run:
    def __init__(
        self, start: Callable[[Run], Coroutine[Any, Any, Json]], code: Code, setting: Json
    ) -> None:
        """Prepare an episode. `start` plays it, and gives the fact that ends it."""
        self.code, self.setting = code, setting
        self.history = hashlib.md5(usedforsecurity=False)
        """Of all that it has been answered, on which a recorded function may depend."""
        self.loop = Loop()  # type: ignore[abstract]
        self.chance = Chance(setting["seed"], setting["item"] and setting["item"]["id"])
        self.round = 0
        self.params: Json = {}
        self.read: set[str] = set()
        """The parameters that were read in this round."""
        self.unawaited: dict[object, str] = {}
        """Asks that were made and not begun, each with where it was made."""
        self.sent: list[Wait] = []
        self.seats: dict[str, int] = {}
        """Of every agent so far, by its name."""
        self.agents: weakref.WeakValueDictionary[int, Agent] = weakref.WeakValueDictionary()
        """By seat, those that the code still holds."""

        self._start = start
        self._given: dict[str, str] = {}
        self._main: Task | None = None
        self._facts: list[Json] = []
        self._waits: list[Wait] = []
        self._rejected: list[int] = []
        self._counts: dict[object, int] = {}
        self._next_round: asyncio.Future[None] | None = None

    def add(self, fact: Json) -> None:
        self._refuse_outsider()
        last = self._facts[-1] if self._facts else {}

        # A message to many is one event.
        if fact["type"] == last.get("type") == "message.told" and all(
            fact[key] == last[key] for key in ("sender", "text")
        ):
            last["to"] += fact["to"]
        else:
            self._facts.append(fact)

    def keep_place(self) -> Callable[[Json], None]:
        """Give a way to add a fact ahead of those that follow now, unless they have gone out."""
        facts, at = self._facts, len(self._facts)
        return lambda fact: facts.insert(at, fact) if facts is self._facts else self.add(fact)

    def count(self, *what: object) -> int:
        """Count one more of these in this round, from 1."""
        self._counts[what] = count = self._counts.get(what, 0) + 1
        return count

    def wait(
        self,
        request: Json,
        place: list[object],
        perform: Callable[[], Awaitable[Json]] | None = None,
    ) -> asyncio.Future[Json]:
        self._refuse_outsider()
        future = self.loop.create_future()
        self._waits.append(Wait({**request, "place": place}, place, future, perform))
        return future

    def reject(self, answer: Json) -> None:
        """Note that what the engine read from a reply is not of the type that was asked for."""
        self._rejected.append(answer["at"])

    def next_round(self) -> asyncio.Future[None]:
        if self._next_round:
            raise EpisodeError("two tasks loop over ep.rounds at once; let one keep the rounds")
        self._next_round = self.loop.create_future()
        return self._next_round

    def step(self, message: Json) -> Json:
        """Open a round, or take the answers to the last step. Raises what the episode raised."""
        if opening := message.get("opening"):
            self.round = opening["round"]
            self._take_params(opening["params"])
            self.chance.enter_branch(opening["branch"])
            self._counts.clear()

        with self._entered():
            if opening:
                self._forget(opening.get("forget", []))
                self._go_on()
            else:
                self._hand_over(message["answers"])
            outcome = self._settle()

        outcome.update(facts=self._facts, rejected=self._rejected)
        self._facts, self._rejected = [], []
        return outcome

    def abandon(self) -> None:
        """End its tasks now, or the garbage collector would do so inside another episode."""
        self.loop.failure = None
        with contextlib.suppress(BaseException), self._entered():
            self._cancel_all()

    @contextlib.contextmanager
    def _entered(self) -> Generator[None]:
        outer = asyncio._get_running_loop()
        asyncio._set_running_loop(self.loop)
        _playing.run = self
        forget_types()
        try:
            with self.chance.in_globals():
                yield
        finally:
            _playing.run = None
            asyncio._set_running_loop(outer)

    def _take_params(self, params: Json) -> None:
        """Replace only what a fork changes, since the code may have changed a list in place."""
        for name, value in params.items():
            if self._given.get(name) != (text := json.dumps(value)):
                self._given[name] = text
                self.params[name] = model_of(value) if name == "model" else guarded(value)

    def _forget(self, whom: list[int | str]) -> None:
        """Empty the memories that a fork names, by seat, by name or as "all"."""
        for name, seat in self.seats.items():
            if not any(it in whom for it in ("all", seat, name)):
                continue
            if agent := self.agents.get(seat):
                agent.forget()
            else:
                # The events must not depend on what the garbage collector has taken.
                self.add({"type": "agent.forgot", "agent": seat})

    def _go_on(self) -> None:
        waiting, self._next_round = self._next_round, None
        if not self._main:
            self._main = self.loop.create_task(self._start(self))
        elif waiting and not waiting.cancelled():
            waiting.set_result(None)

    def _hand_over(self, answers: list[Json]) -> None:
        said = [[it.get(key) for key in ("text", "calls", "result", "refusal")] for it in answers]
        self.history.update(json.dumps(said).encode())

        for at, (wait, answer) in enumerate(zip(self.sent, answers, strict=True)):
            if not wait.future.cancelled():
                wait.future.set_result({**answer, "at": at})
                self.loop.drain()

    def _settle(self) -> Json:
        """Asks come before the round's end, and that before the clock."""
        assert self._main

        while True:
            self.loop.drain()
            if self.loop.failure:
                raise self.loop.failure
            if self._main.done():
                return self._end(self._main.result())

            waits, self._waits = self._waits, []
            self.sent = sorted(
                (wait for wait in waits if not wait.future.cancelled()),
                key=lambda wait: self.chance.draw("order", wait.place),
            )
            if self.sent:
                return self._ask()
            if self._next_round:
                return self._end_round()
            if not self.loop.skip_ahead():
                self._raise_unseen_error()
                raise EpisodeError(self._deadlock())

    def _ask(self) -> Json:
        if self.count("steps") > MOST_STEPS_PER_ROUND:
            raise EpisodeError(
                f"round {self.round} asks more than {MOST_STEPS_PER_ROUND:,} times in a row; "
                "give the loop an end, or loop over ep.rounds"
            )
        return {"state": "asking", "requests": [wait.request for wait in self.sent]}

    def _end_round(self) -> Json:
        read = sorted(self.read)
        self.read.clear()
        return {"state": "between", "read": read}

    def _end(self, last: Json) -> Json:
        self._raise_unseen_error()
        self._cancel_all()
        if self.loop.failure:
            raise self.loop.failure
        for where in self.unawaited.values():
            raise EpisodeError(f'the ask at {where} was never awaited; write "await" before it')

        self._facts.append(last)
        return {**self._end_round(), "state": "ended"}

    def _cancel_all(self) -> None:
        # A task that has yet to begin would leave its ask looking forgotten.
        self.loop.drain()
        for task in list(self.loop.tasks):
            task.cancel()
        self.loop.drain()

    def _raise_unseen_error(self) -> None:
        for task in self.loop.tasks:
            if task.has_unseen_error:
                task.result()

    def _deadlock(self) -> str:
        places = [
            f"{frame.f_code.co_filename}:{frame.f_lineno}"
            for task in list(self.loop.tasks)[:5]
            for frame in _own_frames(task)[-1:]
        ]
        return f"every task waits for another, and none for a model: at {', '.join(places)}"

    def _refuse_outsider(self) -> None:
        if current() is not self:
            raise EpisodeError(
                "an episode or its agent is used from outside it: in a recorded function, a thread "
                "or another episode. Return a value from there, and keep no agent in a global"
            )


def _own_frames(task: Task) -> list[Any]:
    frames = []
    waiting: Any = task.get_coro()
    while frame := getattr(waiting, "cr_frame", None):
        if not frame.f_globals["__name__"].startswith(("asyncio", "murmur_sim")):
            frames.append(frame)
        waiting = getattr(waiting, "cr_await", None)
    return frames
