"""The module's functions, which use the folder or cluster that the `murmur` command would."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .client import Client, Items, Model, Source
from .results import Plan
from .sweep import Sweep

_SETTINGS = ("MURMUR_URL", "MURMUR_TOKEN", "MURMUR_HOME", "MURMUR_CONFIG")

_clients: dict[tuple[str | None, ...], Client] = {}


def _client() -> Client:
    return _clients.setdefault((os.getcwd(), *map(os.environ.get, _SETTINGS)), Client())


def run(
    sweep: Source,
    *,
    items: Items | None = None,
    seeds: int | Sequence[int] | None = None,
    model: Model | None = None,
    set: Mapping[str, Any] | None = None,
    name: str | None = None,
    wait: bool = True,
    progress: bool = True,
) -> Sweep:
    """Start, extend or resume a sweep, and wait until its tables are complete.

    An interrupt pauses the sweep. The same call then goes on, and pays for no reply twice.

    Args:
        sweep: A sweep file, or a dict with the same keys. Paths in a dict are relative to the
            working directory. A dict without a `name` gets one from its design.
        items: In place of the sweep's own: a DataFrame, a list of dicts, or a path.
        seeds: A count, for seeds 1 to that number, or a list. More seeds extend the sweep.
        model: The same as `set={"model": …}`.
        set: Parameters to fix, which then are no axis. Without `name`, this makes a new sweep.
        name: In place of the sweep's own.
        wait: If false, return once it has started. Embedded, it runs while Python does.
        progress: Whether to show a progress bar.

    Raises:
        InputError: The sweep is at fault, and no episode has started.
        IncompleteError: It paused, or ended with failures.
    """
    return _client().run(
        sweep,
        items=items,
        seeds=seeds,
        model=model,
        set=set,
        name=name,
        wait=wait,
        progress=progress,
    )


def plan(
    sweep: Source,
    *,
    items: Items | None = None,
    seeds: int | Sequence[int] | None = None,
    model: Model | None = None,
    set: Mapping[str, Any] | None = None,
    name: str | None = None,
    prompts: bool = False,
) -> Plan:
    """Check a sweep, and count its episodes, calls and cost. No model is contacted.

    The arguments are those of `run`. With `prompts`, the plan has one prompt of each kind.
    """
    return _client().plan(
        sweep, items=items, seeds=seeds, model=model, set=set, name=name, prompts=prompts
    )


def open(name: str) -> Sweep:
    """Return a sweep that exists, or raise `NotFoundError`."""
    return _client().open(name)


def sweeps() -> list[str]:
    """List the sweeps' names."""
    return _client().sweeps()


def close() -> None:
    """Store the calls in flight and give up embedded folders now, as Python's exit would."""
    for client in list(_clients.values()):
        client.close()
