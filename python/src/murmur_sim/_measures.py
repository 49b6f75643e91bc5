"""Measures that are worked out after the run, as the rows that the API takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from ._plain import plain
from .errors import InputError

MeasureFunction = Callable[[pd.DataFrame], Mapping[str, Any] | None]


def frame_of(
    function: MeasureFunction, episodes: Iterable[str], table: pd.DataFrame
) -> pd.DataFrame:
    """Call a function on each episode's rows, of which there may be none."""
    places = table.groupby("episode").indices
    rows = []

    for episode in episodes:
        measures = function(table.iloc[places.get(episode, [])].reset_index(drop=True))
        if not isinstance(measures, Mapping | pd.Series | None):
            raise InputError(
                f"the function gave a {type(measures).__name__} for episode {episode}; "
                'return its measures by name, as {"name": value}'
            )
        rows.append({**dict({} if measures is None else measures), "episode": episode})
    return pd.DataFrame(rows, dtype=object)


def sheet_of(measures: object) -> dict[str, object]:
    if isinstance(measures, pd.Series) and measures.name is not None:
        measures = measures.to_frame()
    if not isinstance(measures, pd.DataFrame):
        raise InputError(
            "give a DataFrame, a Series with a name, or a function, "
            f"not this {type(measures).__name__}"
        )

    rows = plain(measures, ("measures",))
    assert isinstance(rows, list)
    return {
        "file": "measures",
        "rows": [{"line": at, "values": it} for at, it in enumerate(rows, 1)],
    }
