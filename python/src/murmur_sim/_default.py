"""The module's functions, which use the folder or cluster that the `murmur` command would."""

import os
from typing import Any

from .client import Client

_SETTINGS = ("MURMUR_URL", "MURMUR_TOKEN", "MURMUR_HOME", "MURMUR_CONFIG")

_clients: dict[tuple[str | None, ...], Client] = {}


class _Current(Client):
    """Stands for the client of the working directory and environment as they are at each call."""

    def __init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        key = (os.getcwd(), *map(os.environ.get, _SETTINGS))
        return getattr(_clients.setdefault(key, Client()), name)


_current = _Current()
run = _current.run
plan = _current.plan
open = _current.open
sweeps = _current.sweeps


def close() -> None:
    """Store the calls in flight and give up embedded folders now, as Python's exit would."""
    for client in list(_clients.values()):
        client.close()
