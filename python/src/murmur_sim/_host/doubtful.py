"""Texts among parameters and items that Python would take for what they are not."""

from __future__ import annotations

import numbers
import re
import sys
from typing import Any, SupportsIndex

from ..errors import EpisodeError
from .source import is_own

_NUMERAL = re.compile(r"\s*[+-]?(\d[\d,]*\.?\d*|\.\d+)(e[+-]?\d+)?\s*", re.IGNORECASE)
_SWITCH = re.compile(r"\s*(yes|y|on|true|t|no|n|off|false|f)\s*", re.IGNORECASE)
_DENIAL = re.compile(r"\s*(no|n|off|false|f|0(\.0*)?)\s*", re.IGNORECASE)
_LONGEST = 30

_AS_NUMBER = "make it a number, in the data or with float(…)"


class Doubtful(str):
    """A text such as "34" or "no". The user's code may not use it as a number or a switch."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __bool__(self) -> bool:
        if _DENIAL.fullmatch(self):
            _doubt(
                f"the text {self!r} would count as true, as any text does; "
                'make it False, or compare it, as in x == "yes" or x != ""'
            )
        return True

    def __eq__(self, other: object) -> bool:
        if fault := self._unlike(other):
            _doubt(fault)
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        if fault := self._unlike(other):
            _doubt(fault)
        return str.__ne__(self, other)

    def __lt__(self, other: str) -> bool:
        if fault := self._misordered(other):
            _doubt(fault)
        return str.__lt__(self, other)

    def __gt__(self, other: str) -> bool:
        if fault := self._misordered(other):
            _doubt(fault)
        return str.__gt__(self, other)

    def __le__(self, other: str) -> bool:
        if fault := self._misordered(other):
            _doubt(fault)
        return str.__le__(self, other)

    def __ge__(self, other: str) -> bool:
        if fault := self._misordered(other):
            _doubt(fault)
        return str.__ge__(self, other)

    def __mul__(self, times: SupportsIndex) -> str:
        _doubt(f"* would repeat the text {self!r}; {_AS_NUMBER}")
        return str(self) * times

    __rmul__ = __mul__

    def __add__(self, other: str) -> str:
        if _is_numeral(self) and _is_numeral(other):
            _doubt(f"+ would join the texts {self!r} and {other!r}; {_AS_NUMBER}")
        return str(self) + other

    def _unlike(self, other: object) -> str | None:
        if _is_numeral(self) and isinstance(other, numbers.Number):
            return f"the text {self!r} never equals the number {other}; {_AS_NUMBER}"
        if isinstance(other, bool):
            return f"the text {self!r} never equals {other}; make both texts or both booleans"
        return None

    def _misordered(self, other: str) -> str | None:
        if not (_is_numeral(self) and _is_numeral(other)):
            return None
        own, others = (float(text.replace(",", "")) for text in (self, other))
        if own == others or (own < others) == str.__lt__(self, other):
            return None
        return f"the texts {self!r} and {other!r} would be in the order of letters; {_AS_NUMBER}"


def _is_numeral(value: object) -> bool:
    return isinstance(value, Doubtful) and bool(_NUMERAL.fullmatch(value))


def _doubt(message: str) -> None:
    """Refuse an operator of the user's. A library tests a text only to see whether it is empty."""
    if is_own(sys._getframe(2).f_code.co_filename):
        raise EpisodeError(message)


def guarded(value: Any) -> Any:
    """Copy a value from JSON, with each text that spells a number or a switch made `Doubtful`."""
    if isinstance(value, list):
        return [guarded(entry) for entry in value]
    if isinstance(value, dict):
        return {key: guarded(entry) for key, entry in value.items()}

    is_short = isinstance(value, str) and len(value) <= _LONGEST
    is_doubtful = is_short and (_NUMERAL.fullmatch(value) or _SWITCH.fullmatch(value))
    return Doubtful(value) if is_doubtful else value
