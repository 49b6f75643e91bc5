"""Ends the loading of a script at its first call of Murmur, whatever the script then catches."""

from __future__ import annotations

import sys
import threading
import traceback
from dataclasses import dataclass
from types import CodeType
from typing import Any, NoReturn

from ..errors import InHostError

RULE = (
    "a host reads a file only up to its first call of Murmur, and an episode can make "
    'none; put such calls last, or under if __name__ == "__main__":'
)


@dataclass
class _Script:
    code: CodeType
    members: dict[str, Any]
    at_call: dict[str, Any] | None = None
    line: int | None = None


_loading: list[_Script] = []


def run_to_first_call(code: CodeType, members: dict[str, Any]) -> int | None:
    """Run a file, and leave its globals as they were at that call. Give the call's line, if any."""
    _loading.append(script := _Script(code, members))
    try:
        exec(code, members)
    except BaseException:
        if script.at_call is None:
            raise
    finally:
        _loading.pop()

    if script.at_call is not None:
        members.clear()
        members.update(script.at_call)
    return script.line


def refuse_call() -> NoReturn:
    if _loading and (script := _loading[-1]).at_call is None:
        # The call may come from another thread, for which the script waits.
        stack = traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0])
        script.line = next((line for frame, line in stack if frame.f_code is script.code), None)
        script.at_call = dict(script.members)
    raise InHostError(RULE)


def refuse_after_call() -> None:
    """Keep a bare `except` or a `finally` from saving empty results over the real ones."""
    if _loading and _loading[-1].at_call is not None:
        raise InHostError(RULE)
