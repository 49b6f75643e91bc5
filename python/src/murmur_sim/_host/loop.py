"""An event loop with a virtual clock and no I/O, so that a run depends on its inputs alone."""

from __future__ import annotations

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any, NoReturn

from ..errors import EpisodeError

OUTSIDE = (
    "An episode is played again from its log, so it cannot reach the outside world itself. "
    "Move that into a function marked @murmur.recorded, and await it"
)


class Task(asyncio.Task[Any]):
    """A task whose place in a set, as `asyncio.wait` gives one, does not depend on its address."""

    def __init__(self, number: int, coroutine: Coroutine[Any, Any, Any], **options: Any) -> None:
        self.number = number
        super().__init__(coroutine, **options)

    def __hash__(self) -> int:
        return self.number

    @property
    def has_unseen_error(self) -> bool:
        return bool(getattr(self, "_log_traceback"))  # noqa: B009


class Loop(asyncio.AbstractEventLoop):
    def __init__(self) -> None:
        self.failure: BaseException | None = None
        """The first error that nothing may catch."""
        self.tasks: dict[Task, None] = {}
        """Those that have yet to end, or whose error nobody has looked at."""
        self._ready: deque[asyncio.Handle] = deque()
        self._timers: list[tuple[float, int, asyncio.TimerHandle]] = []
        self._numbers = itertools.count()
        self._now = 0.0

    def drain(self) -> None:
        """Run until every task waits."""
        while self._ready and not self.failure:
            handle = self._ready.popleft()
            if not handle.cancelled():
                handle._run()

    def skip_ahead(self) -> bool:
        """Move the clock to the next timer, and wake all that wait for that moment."""
        while self._timers and self._timers[0][2].cancelled():
            heapq.heappop(self._timers)
        if not self._timers:
            return False

        self._now = max(self._now, self._timers[0][0])
        while self._timers and self._timers[0][0] <= self._now:
            self._ready.append(heapq.heappop(self._timers)[2])
        return True

    def fail(self, error: BaseException) -> NoReturn:
        """Raise an error that ends the episode even if its code catches it."""
        self.failure = self.failure or error
        raise error

    def time(self) -> float:
        return self._now

    def call_soon(  # type: ignore[override]
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        self._ready.append(handle := asyncio.Handle(callback, args, self, context))
        return handle

    def call_at(  # type: ignore[override]
        self,
        when: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> asyncio.TimerHandle:
        handle = asyncio.TimerHandle(when, callback, args, self, context)
        heapq.heappush(self._timers, (when, next(self._numbers), handle))
        return handle

    def call_later(self, delay: float, *args: Any, **options: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        return self.call_at(self._now + delay, *args, **options)

    def create_future(self) -> asyncio.Future[Any]:
        return asyncio.Future(loop=self)

    def create_task(self, coro: Any, **options: Any) -> Task:
        given = {key: value for key, value in options.items() if value is not None}
        task = Task(next(self._numbers), coro, loop=self, **given)
        self.tasks[task] = None
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: Task) -> None:
        if not task.has_unseen_error:
            del self.tasks[task]

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        # A callback's error. Those of tasks are looked for when the episode ends.
        if "handle" in context:
            self.failure = self.failure or context["exception"]

    def get_debug(self) -> bool:
        return False

    def is_running(self) -> bool:
        return True

    def is_closed(self) -> bool:
        return False

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        pass

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        self.fail(EpisodeError(f"a thread, a socket or a process is used. {OUTSIDE}"))

    getaddrinfo = create_connection = create_unix_connection = sock_connect = _refuse
    subprocess_exec = subprocess_shell = _refuse
    run_in_executor = add_reader = add_writer = _refuse  # type: ignore[assignment]
