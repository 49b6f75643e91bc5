"""Murmur's errors, each with the engine's own message."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from .sweep import Sweep


class Problem(TypedDict, total=False):
    """One fault in the input, with the keys that lead to it and, in a file, its line."""

    message: str
    path: list[str | int]
    file: str
    line: int


class MurmurError(Exception):
    """The base of all of Murmur's errors."""


class InHostError(BaseException):
    """Code that a host runs has called the client. It passes any `except Exception`."""


class InputError(MurmurError, ValueError):
    """The input is at fault. `problems` has each fault apart."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems) or [Problem(message=message)]


class NotFoundError(InputError, LookupError):
    """There is no sweep, table or episode of that name."""


class UnavailableError(MurmurError, ConnectionError):
    """A service does not answer, and it is worth trying later."""


class IncompleteError(MurmurError):
    """A sweep paused, or ended with failures. `sweep` has all that it did finish."""

    sweep: Sweep

    def __reduce__(self) -> tuple[type[IncompleteError], tuple[object, ...]]:
        """Cross to another process as the message alone."""
        return IncompleteError, self.args


class MurmurWarning(UserWarning):
    """Something that the reader of a result has to know."""


class EpisodeError(MurmurError):
    """An episode's code uses Murmur in a way that cannot work."""


class ToolError(Exception):
    """Raised by a tool. The model is given the message as the result, and the episode goes on."""


class Unreadable(Exception):
    """No answer could be read from an agent's reply, nor after it was asked again.

    Attributes:
        reply: The last reply.
    """

    def __init__(self, agent: str, reply: str) -> None:
        super().__init__(
            f"the reply of {agent} cannot be read: {reply[:200]!r}. "
            "Give the ask an otherwise, or catch murmur.Unreadable"
        )
        self.reply = reply
