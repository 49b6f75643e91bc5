"""The way to an embedded folder or a cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ._connection import Connection
from ._plain import plain
from .episode import EpisodeFunction
from .errors import InputError
from .results import Plan, result_from
from .sweep import Sweep, absolute, packed, start

Source = str | os.PathLike[str] | Mapping[str, Any] | EpisodeFunction
Items = pd.DataFrame | Sequence[Mapping[str, Any]] | str | os.PathLike[str]
Model = str | Mapping[str, Any]


class Client:
    """An embedded folder or a cluster. The module's own functions use one from the environment.

    Its process starts at the first call, and ends with `close`, a `with` block or the interpreter.

    Args:
        home: An embedded folder. By default `MURMUR_HOME`, or `.murmur`.
        url: A cluster's API, in place of a folder. By default `MURMUR_URL`, unless `home` is given.
        token: The cluster's token. By default `MURMUR_TOKEN`.
        config: The folder's endpoints and plugins. By default `MURMUR_CONFIG`, or `murmur.yaml`.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        config: str | os.PathLike[str] | None = None,
    ) -> None:
        if home and url:
            raise InputError("give the home of an embedded folder or a cluster's url, not both")

        env = os.environ
        config = config or env.get("MURMUR_CONFIG")
        self.url = None if home else url or env.get("MURMUR_URL", "").strip() or None
        self.home = absolute(home or env.get("MURMUR_HOME") or ".murmur")
        self._connection = Connection(
            {
                "MURMUR_URL": self.url or "",
                "MURMUR_TOKEN": token or env.get("MURMUR_TOKEN", ""),
                "MURMUR_HOME": str(self.home),
                "MURMUR_CONFIG": str(absolute(config)) if config else "",
            }
        )

    def __repr__(self) -> str:
        return f"<Client of {self.url or self.home}>"

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def run(
        self,
        sweep: Source,
        *,
        items: Items | None = None,
        seeds: int | Sequence[int] | None = None,
        model: Model | None = None,
        set: Mapping[str, Any] | None = None,
        name: str | None = None,
        wait: bool = True,
        progress: bool = True,
        **keys: Any,
    ) -> Sweep:
        """Start, extend or resume a sweep, and wait until its tables are complete.

        An interrupt pauses the sweep. The same call then goes on, and pays for no reply twice.

        Args:
            sweep: An episode's function, a sweep file, or a dict with a file's keys. Paths in a
                dict are relative to the working directory. A function or a dict without a `name`
                gets one from its design.
            items: In place of the sweep's own: a DataFrame, a list of dicts, or a path.
            seeds: A count, for seeds 1 to that number, or a list. More seeds extend the sweep.
            model: The same as `set={"model": …}`.
            set: Parameters to fix, which then are no axis. Without `name`, this makes a new sweep.
            name: In place of the sweep's own.
            wait: If false, return once it has started. Embedded, it runs while Python does.
            progress: Whether to show a progress bar.
            **keys: With a function, the other keys of a sweep file, such as `params` and `grid`.

        Raises:
            InputError: The sweep is at fault, and no episode has started.
            IncompleteError: It paused, or ended with failures.
        """
        given = _given(sweep, items, seeds, model, set, name, keys)
        return start(self._connection, "run", given, wait=wait, progress=progress)

    def plan(
        self,
        sweep: Source,
        *,
        items: Items | None = None,
        seeds: int | Sequence[int] | None = None,
        model: Model | None = None,
        set: Mapping[str, Any] | None = None,
        name: str | None = None,
        prompts: bool = False,
        **keys: Any,
    ) -> Plan:
        """Check a sweep, and count its episodes, calls and cost. No model is contacted.

        The arguments are those of `run`. With `prompts`, the plan has one prompt of each kind.
        """
        given = _given(sweep, items, seeds, model, set, name, keys)
        self._connection.refresh()
        return result_from(Plan, self._connection.call("plan", prompts=prompts, **given))

    def open(self, name: str) -> Sweep:
        """Return a sweep that exists, or raise `NotFoundError`."""
        sweep = Sweep(self._connection, name)
        sweep.status()
        return sweep

    def sweeps(self) -> list[str]:
        """List the sweeps' names."""
        return list(self._connection.call("sweeps"))

    def close(self) -> None:
        """Store the calls in flight and give up the folder. A later call opens it again."""
        self._connection.close()


def _given(
    sweep: Source,
    items: Items | None,
    seeds: int | Sequence[int] | None,
    model: Model | None,
    fixed: Mapping[str, Any] | None,
    name: str | None,
    keys: Mapping[str, Any],
) -> dict[str, object]:
    """Make the arguments of the bridge's `run` and `plan`."""
    written = function = None
    if callable(sweep):
        function, sweep = packed(sweep), keys
    elif keys:
        raise TypeError(f"{', '.join(keys)} can be given only with an episode's function")

    if isinstance(sweep, Mapping):
        items = sweep.get("items") if items is None else items
        written = plain({key: value for key, value in sweep.items() if key != "items"})
        # Relative paths in a dict are those of a file in the working directory.
        sweep = Path("sweep")
    elif not isinstance(sweep, str | os.PathLike):
        raise InputError(
            f"give a sweep file's path, a dict or a function, not a {type(sweep).__name__}"
        )

    if isinstance(items, str | os.PathLike):
        data: object = absolute(items)
    else:
        data = plain(items, ("items",), is_data=True)

    return {
        "path": absolute(sweep),
        "written": written,
        "python": function,
        "items": data,
        "seeds": seeds,
        "set": {**({} if model is None else {"model": model}), **(fixed or {})},
        "name": name,
    }
