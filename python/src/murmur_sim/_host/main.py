"""A host's process. adapters/python starts it, and speaks JSON Lines with it on descriptor 3.

Descriptor 4 takes its stack if it crashes or hangs, and the end of its input ends it.
"""

from __future__ import annotations

import asyncio
import contextlib
import faulthandler
import io
import json
import os
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Generator
from typing import Any

from .. import __version__
from ..episode import EpisodeFunction, start_run
from ..errors import EpisodeError
from . import guards
from .code import Code
from .failure import HangError, failure_of
from .load import load
from .run import Run, current
from .source import pin_sources
from .values import Json

_RECORDED_AT_ONCE = 32
_IDLE_SECONDS = 3600
_MOST_PARKED = 20_000
_GRACE_SECONDS = 2
_REST_PER_CHECK = 20


class _Output(io.TextIOBase):
    """Drops what an episode prints while it is rehearsed, or played again."""

    is_quiet = False
    _stream = sys.stderr

    def fileno(self) -> int:
        return self._stream.fileno()

    def write(self, text: str) -> int:
        if not (self.is_quiet and current()):
            self._stream.write(text)
        return len(text)


class Host:
    def __init__(self, channel: socket.socket, settings: Json) -> None:
        self._channel, self._sending = channel, threading.Lock()
        self._settings = settings
        self._programs: dict[str, tuple[EpisodeFunction, Code]] = {}
        self._parked: dict[tuple[str, str], list[tuple[Run, float]]] = {}
        """By episode and trail, the least lately used first. Two sweeps may be at one place."""
        self._output = sys.stdout = sys.stderr = _Output()

        self._changed: dict[Code, list[str]] = {}
        self._next_check = 0.0

        self._outside = asyncio.new_event_loop()
        self._slots = asyncio.Semaphore(_RECORDED_AT_ONCE)
        threading.Thread(target=self._outside.run_forever, daemon=True).start()
        signal.signal(signal.SIGALRM, self._interrupt)

    def send(self, message: Json) -> None:
        line = json.dumps(message, allow_nan=False).encode() + b"\n"
        with self._sending:
            self._channel.sendall(line)

    def load(self) -> Json:
        for source in self._settings["sources"]:
            for function in load(source):
                code = Code(function)
                _put_in_order(code.sets)
                self._programs[code.digest] = (function, code)

        pin_sources()
        programs = [{"function": it.name, "code": it.digest} for _, it in self._programs.values()]
        return {"programs": programs, "version": __version__}

    def handle(self, message: Json) -> None:
        def reply(outcome: Json) -> None:
            self.send({"id": message["id"], "megabytes": _megabytes(), "outcome": outcome})

        function, code = self._programs[message["code"]]
        match message["op"]:
            case "describe":
                reply(code.describe())
            case "step":
                reply(self._step(function, code, message))
            case "perform":
                self._perform(message, reply)
            case "drop":
                if run := self._take(message):
                    self._abandon(run)
                reply({})
            case "ping":
                reply({})

    def _step(self, function: EpisodeFunction, code: Code, message: Json) -> Json:
        setting = message.get("setting")
        run = start_run(function, code, setting) if setting else self._take(message)
        if not run:
            return {"state": "missing"}

        self._output.is_quiet = message["quiet"]
        try:
            with self._deadline():
                outcome = run.step(message)
            if outcome["state"] == "ended":
                self._refuse_shared_state(code)
        except BaseException as error:
            failure = failure_of(error)
            self._abandon(run)
            return {"state": "failed", **failure}

        if outcome["state"] != "ended":
            self._park((message["episode"], message["to"]), run)
        return outcome

    def _refuse_shared_state(self, code: Code) -> None:
        """Look as an episode ends, unless the globals are so large that it would slow the sweep."""
        if not self._changed.get(code) and (start := time.monotonic()) >= self._next_check:
            self._changed[code] = code.changed_state()
            took = time.monotonic() - start
            self._next_check = start + _REST_PER_CHECK * took * (took > 0.002)

        if changed := self._changed.get(code):
            raise EpisodeError(
                f"the code changes {' and '.join(changed)}, which all the episodes in a process "
                "share. Make such state inside the episode, and keep a cache in functools.cache"
            )

    def _perform(self, message: Json, reply: Callable[[Json], None]) -> None:
        parked = self._parked.get((message["episode"], message["from"]))
        perform = parked and parked[0][0].sent[message["at"]].perform
        if not perform:
            return reply({"state": "missing"})

        seconds = self._settings["recorded_seconds"]
        first = threading.Lock()

        def give_up(task: asyncio.Task[Any]) -> None:
            if not first.acquire(blocking=False):
                return
            error = EpisodeError(f"a recorded function gave no result within {seconds} s")
            reply({"state": "failed", **failure_of(error)})

            # One that blocks the loop would hold up all others for good.
            is_free = threading.Event()
            for callback in (task.cancel, is_free.set):
                self._outside.call_soon_threadsafe(callback)
            if not is_free.wait(_GRACE_SECONDS):
                os._exit(1)

        async def run() -> None:
            async with self._slots:
                deadline = threading.Timer(seconds, give_up, [asyncio.current_task()])
                deadline.start()
                try:
                    outcome = {"state": "performed", **await perform()}
                except BaseException as error:
                    outcome = {"state": "failed", **failure_of(error)}
                deadline.cancel()
                if first.acquire(blocking=False):
                    reply(outcome)

        asyncio.run_coroutine_threadsafe(run(), self._outside)

    def _take(self, message: Json) -> Run | None:
        key = (message["episode"], message["from"])
        if key not in self._parked:
            return None

        run, _ = self._parked[key].pop(0)
        if not self._parked[key]:
            del self._parked[key]
        return run

    def _park(self, key: tuple[str, str], run: Run) -> None:
        now = time.monotonic()
        self._parked.setdefault(key, []).append((run, now))

        oldest = next(iter(self._parked))
        if len(self._parked) > _MOST_PARKED or now - self._parked[oldest][-1][1] > _IDLE_SECONDS:
            for idle, _ in self._parked.pop(oldest):
                self._abandon(idle)

    def _abandon(self, run: Run) -> None:
        self._output.is_quiet = True
        with self._deadline():
            run.abandon()

    @contextlib.contextmanager
    def _deadline(self) -> Generator[None]:
        seconds = self._settings["step_seconds"]
        signal.setitimer(signal.ITIMER_REAL, seconds)
        # For code that hangs in a library or catches the interrupt, even once the owner is gone.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, file=4, exit=True)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            faulthandler.cancel_dump_traceback_later()

    def _interrupt(self, *_: Any) -> None:
        if run := current():
            seconds = self._settings["step_seconds"]
            run.loop.fail(HangError(f"the code ran for {seconds} s without asking anything"))


def _put_in_order(sets: list[set[Any]]) -> None:
    """Fill them anew, since a file and a script make them in different orders."""
    for each in sets:
        members = sorted(each, key=repr)
        each.clear()
        each.update(members)


def _megabytes() -> int:
    """Give the resident memory. Linux's peak would begin at that of the parent process."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20
    with open("/proc/self/statm", "rb") as pages:
        return int(pages.read().split()[1]) * resource.getpagesize() // 2**20


def _end_with_owner() -> None:
    """End this process and all that it started when its owner ends, however that happens."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    _end_with_owner()
    os.set_inheritable(3, False)
    os.set_inheritable(4, False)
    faulthandler.enable(4, all_threads=False)

    channel = socket.socket(fileno=3)
    channel.setblocking(True)
    lines = channel.makefile("rb")
    host = Host(channel, json.loads(lines.readline()))
    guards.install()

    try:
        host.send({"id": 0, "outcome": host.load(), "megabytes": _megabytes()})
    except BaseException as error:
        host.send({"id": 0, "outcome": {"state": "failed", **failure_of(error)}, "megabytes": 0})
        return

    for line in lines:
        host.handle(json.loads(line))
