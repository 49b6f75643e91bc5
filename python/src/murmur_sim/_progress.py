from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from typing import Any

from tqdm import TqdmWarning

with warnings.catch_warnings():
    # Without ipywidgets a notebook gets a bar of text, which needs no apology.
    warnings.simplefilter("ignore", TqdmWarning)
    from tqdm.auto import tqdm

_LOG_EVERY_SECONDS = 30


def last_of(statuses: Iterator[dict[str, Any]], *, progress: bool) -> dict[str, Any]:
    """Follow a sweep's statuses to the last, with a progress bar if it still runs."""
    status = next(statuses)
    is_watched = "ipykernel" in sys.modules or sys.stderr.isatty()

    with tqdm(
        desc=status["name"],
        total=status["episodes"]["total"],
        initial=_ended(status),
        bar_format="{l_bar}{bar}| {elapsed}{postfix}",
        miniters=0,
        mininterval=0.2 if is_watched else _LOG_EVERY_SECONDS,
        disable=not progress or status["state"] == "complete",
    ) as bar:
        for later in statuses:
            status = later
            bar.total = status["episodes"]["total"]
            bar.set_postfix_str("; ".join([status["progress"], *status["waiting"]]), refresh=False)
            bar.update(_ended(status) - bar.n)
    return status


def _ended(status: dict[str, Any]) -> int:
    return int(status["episodes"]["total"] - status["episodes"]["pending"])
