"""An error as its user reads it: with their own lines, and none of Murmur's."""

from __future__ import annotations

import asyncio
import traceback
from pathlib import Path

from ..errors import EpisodeError
from .source import is_own
from .values import Json

_MACHINERY = (str(Path(__file__).parents[1]), str(Path(asyncio.__file__).parent), "<frozen ")
_LONGEST = 6000


class HangError(BaseException):
    """Raised in code that has run for too long, past any `except Exception`."""


def failure_of(error: BaseException) -> Json:
    """Describe an error. One that `is_certain` would also happen with other replies."""
    # A TaskGroup wraps what its tasks raise, and the first is as good as any.
    while inner := getattr(error, "exceptions", None):
        error = inner[0]

    shown = traceback.TracebackException.from_exception(error)
    _trim(shown, set())

    own = [frame for frame in shown.stack if is_own(frame.filename)]
    if isinstance(error, EpisodeError):
        # Where in a library it was stopped is of no help.
        shown.stack[:] = own

    text = "".join(shown.format()).replace("murmur_sim.errors.", "").rstrip()
    where = f"{Path(own[-1].filename).name}:{own[-1].lineno}: " if own else ""
    kind = "" if isinstance(error, EpisodeError | HangError) else f"{type(error).__name__}: "
    return {
        "message": f"{where}{kind}{error}"[:1000],
        "traceback": text[-_LONGEST:] if shown.stack else "",
        "is_certain": isinstance(error, EpisodeError | NameError | ImportError | SyntaxError),
    }


def _trim(shown: traceback.TracebackException | None, seen: set[int]) -> None:
    if shown is None or id(shown) in seen:
        return
    seen.add(id(shown))

    shown.stack[:] = [
        frame
        for frame in shown.stack
        if not frame.filename.startswith(_MACHINERY)
        and not frame.filename.endswith("contextlib.py")
    ]
    for other in [shown.__cause__, shown.__context__]:
        _trim(other, seen)
