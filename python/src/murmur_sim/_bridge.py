"""The Node process through which Python is a client of Murmur's API: see services/bridge."""

from __future__ import annotations

import atexit
import http.client
import json
import os
import socket
import subprocess
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from murmur_engine import BRIDGE, NODE

from .errors import InputError, MurmurError, NotFoundError, UnavailableError
from .results import inert

_INPUT_ERRORS = {"InputError": InputError, "NotFoundError": NotFoundError}

_running: set[Bridge] = set()


class Bridge:
    """One child process, which ends with this interpreter, however that ends."""

    def __init__(self, cwd: Path, env: Mapping[str, str]) -> None:
        self.requests: set[http.client.HTTPConnection] = set()
        self._lifeline, theirs = socket.socketpair()
        self._lifeline.settimeout(None)
        with theirs:
            # In a session of its own, it is spared the Ctrl-C that is meant for Python.
            self._process = subprocess.Popen(
                [NODE, BRIDGE], stdin=theirs.fileno(), cwd=cwd, env=env, start_new_session=True
            )
        _running.add(self)

        try:
            with self._lifeline.makefile("rb") as lines:
                address = self._read(lines.readline())["value"]
        except BaseException:
            self.kill()
            raise
        self._port: int = address["port"]
        self._token: str = address["token"]

    @property
    def is_alive(self) -> bool:
        return self in _running and self._process.poll() is None

    def stream(self, operation: str, arguments: object) -> Generator[Any]:
        body = json.dumps(arguments)
        if len(body) > 96 * 2**20:
            raise InputError("the sweep takes more than 96 MiB with its data; split the data")

        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=None)
        self.requests.add(connection)
        try:
            connection.request("POST", f"/{operation}", body, headers)
            with closing(connection.getresponse()) as response:
                if response.status != 200:
                    raise MurmurError(json.load(response).get("message", response.reason))
                while "end" not in (message := self._read(response.readline())):
                    yield message.get("value")
        except MurmurError:
            raise
        except (OSError, http.client.HTTPException) as error:
            raise self._gone() from error
        finally:
            self.requests.discard(connection)
            connection.close()

    def close(self) -> None:
        """Wait for the calls in flight to be stored. An interrupt drops them."""
        try:
            if self.is_alive:
                self._process.terminate()
                self._process.wait()
        finally:
            self.kill()

    def kill(self) -> None:
        if self in _running:
            self._process.kill()
            self._process.wait()
        self.disown()

    def disown(self) -> None:
        _running.discard(self)
        self._lifeline.close()

    def _read(self, line: bytes) -> dict[str, Any]:
        if not line.endswith(b"\n"):
            raise self._gone()

        message: dict[str, Any] = json.loads(line)
        if "error" not in message:
            return message

        kind, text = message["kind"], inert(message["error"])
        if kind in _INPUT_ERRORS:
            raise _INPUT_ERRORS[kind](text, message["problems"])
        raise (UnavailableError if kind == "UnavailableError" else MurmurError)(text)

    def _gone(self) -> UnavailableError:
        return UnavailableError(
            f"Murmur's process {self._process.pid} has ended. What it stored is kept, "
            "and the same call goes on from there."
        )


@atexit.register
def _close_all() -> None:
    for bridge in list(_running):
        bridge.close()


def _disown_all() -> None:
    """Keep a forked process from holding its parent's children alive, or ending them."""
    for bridge in list(_running):
        bridge.disown()


os.register_at_fork(after_in_child=_disown_all)
