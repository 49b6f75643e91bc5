"""A bridge that is started when it is needed, and again when its settings have changed."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

from ._bridge import Bridge
from ._host.first_call import refuse_call
from ._plain import plain
from ._warn import warn
from .errors import MurmurError


class Connection:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings
        self._cwd = Path.cwd()
        self._lock = threading.Lock()
        self._bridge: Bridge | None = None
        self._started_with: object = None
        self._had_folder = False

    def stream(self, operation: str, /, **arguments: object) -> Generator[Any]:
        """Yield the values that an operation gives. An argument of None is left out."""
        given = plain({key: value for key, value in arguments.items() if value is not None})
        try:
            yield from self._open().stream(operation, given)
        finally:
            self._had_folder = self._has_folder()

    def call(self, operation: str, /, **arguments: object) -> Any:
        try:
            (value,) = self.stream(operation, **arguments)
        except MurmurError as error:
            # The frames below this one say nothing of the cause, and push the message out of sight.
            raise error.with_traceback(None) from error.__cause__
        return value

    def refresh(self) -> None:
        """Take up changes to the environment and to murmur.yaml, which a notebook often makes."""
        bridge = self._bridge
        if not bridge or not bridge.is_alive or self._started_with == self._setup():
            return

        if self.call("isHosting") or bridge.requests:
            warn(
                "The environment or murmur.yaml has changed, but Murmur is busy and keeps the "
                "earlier settings. Let its sweeps end, or call murmur.close()."
            )
        else:
            self.close()

    def close(self) -> None:
        with self._lock:
            self._drop_if_deleted()
            if self._bridge:
                self._bridge.close()

    def _open(self) -> Bridge:
        if "MURMUR_IN_HOST" in os.environ:
            refuse_call()
        with self._lock:
            self._drop_if_deleted()
            if not self._bridge or not self._bridge.is_alive:
                self._started_with = self._setup()
                self._bridge = Bridge(
                    self._cwd, {"MURMUR_PYTHON": sys.executable, **os.environ, **self._settings}
                )
            return self._bridge

    def _drop_if_deleted(self) -> None:
        """Start afresh for one who has deleted the embedded folder to do so."""
        if self._bridge and self._had_folder and not self._has_folder():
            self._bridge.kill()
            self._had_folder = False

    def _has_folder(self) -> bool:
        return not self._settings["MURMUR_URL"] and Path(self._settings["MURMUR_HOME"]).exists()

    def _setup(self) -> object:
        config = self._cwd / (self._settings["MURMUR_CONFIG"] or "murmur.yaml")
        return dict(os.environ), config.is_file() and config.read_bytes()
