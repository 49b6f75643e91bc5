from __future__ import annotations

import html
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tqdm import tqdm

from .results import inert

_LOG_EVERY_SECONDS = 30

Json = dict[str, Any]


def last_of(statuses: Iterator[Json], *, progress: bool) -> Json:
    """Follow a sweep's statuses to the last, with a progress bar if it still runs."""
    status = next(statuses)
    if progress and status["state"] != "complete":
        show = _in_notebook if _has_kernel() else _on_stderr
        return show(status, statuses)

    for later in statuses:
        status = later
    return status


def _has_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _in_notebook(first: Json, rest: Iterator[Json]) -> Json:
    """Update one output in place, which needs no widgets and is saved as it ended."""
    from IPython.display import DisplayHandle

    output = DisplayHandle()
    output.display(_bundle(first), raw=True)

    status = first
    for status in rest:
        output.update(_bundle(status), raw=True)
    return status


def _bundle(status: Json) -> dict[str, str]:
    text = f"{status['name']}: {_words(status)}"
    bar = f'<progress value="{_ended(status)}" max="{status["episodes"]["total"]}"></progress>'
    page = f'<pre style="white-space: pre-wrap">{bar} {html.escape(text)}</pre>'
    return {"text/plain": text, "text/html": page}


def _on_stderr(first: Json, rest: Iterator[Json]) -> Json:
    with tqdm(
        desc=first["name"],
        total=first["episodes"]["total"],
        initial=_ended(first),
        bar_format="{l_bar}{bar}| {elapsed}{postfix}",
        miniters=0,
        mininterval=0.2 if sys.stderr.isatty() else _LOG_EVERY_SECONDS,
    ) as bar:
        for status in chain([first], rest):
            bar.total = status["episodes"]["total"]
            bar.set_postfix_str(_words(status), refresh=False)
            bar.update(_ended(status) - bar.n)
    return status


def _words(status: Json) -> str:
    return inert("; ".join([status["progress"], *status["waiting"]]))


def _ended(status: Json) -> int:
    return int(status["episodes"]["total"] - status["episodes"]["pending"])
