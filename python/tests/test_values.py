import datetime
import enum
import json
import random
from decimal import Decimal
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from murmur_sim import InputError
from murmur_sim._plain import plain


class Shape(enum.Enum):
    RING = "ring"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.arange(0, 6, 2), "[0, 2, 4]"),
        (np.array([[True], [False]]), "[[true], [false]]"),
        (np.array(3), "3"),
        (np.float32(0.1), "0.1"),
        (pd.Series([0.7], dtype="float32"), "[0.7]"),
        (pd.Series(["b", "a"], dtype="category").unique(), '["b", "a"]'),
        ((range(2), Decimal("0.5"), Shape.RING, None), '[[0, 1], 0.5, "ring", null]'),
        ({np.int64(2): Path("a.txt"), 0.5: np.str_("x")}, '{"2": "a.txt", "0.5": "x"}'),
        (datetime.date(2024, 2, 29), '"2024-02-29"'),
        (np.datetime64("2024-02-29T10:00"), '"2024-02-29T10:00:00"'),
    ],
)
def test_a_setting_becomes_the_json_that_one_would_write(value, expected):
    assert json.dumps(plain(value)) == expected


@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        (np.array([0, np.nan]), r"grid.x\[1\]: is nan; give a value, or None"),
        (pd.NA, "grid.x: is <NA>"),
        (float("inf"), "grid.x: is infinite"),
        (2**53 + 1, "grid.x: 9007199254740993 is too large"),
        ({1, 2}, "grid.x: a set cannot be used; it has no order"),
        (b"text", "grid.x: a bytes cannot be used"),
        (np.timedelta64(3, "s"), "grid.x: a timedelta64 cannot be used"),
        ({1: "a", "1": "b"}, 'grid.x: "1" is given twice'),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), 'grid.x: "a" is given twice'),
    ],
)
def test_what_json_would_change_is_refused_with_its_place(value, complaint):
    with pytest.raises(InputError, match=complaint):
        plain({"grid": {"x": value}})


def test_a_dict_that_holds_itself_is_refused():
    loop = {}
    loop["again"] = loop
    with pytest.raises(InputError, match="holds itself"):
        plain(loop)


def test_a_frame_keeps_its_types_and_named_index_and_its_gaps_are_missing():
    frame = pd.DataFrame(
        {
            "count": pd.array([2**60 + 1, None], dtype="Int64"),
            "whole": [1, 2],
            "share": [0.5, np.nan],
            "flag": pd.array([None, True], dtype="boolean"),
            "when": pd.to_datetime(["2024-01-02", None]),
            "options": [np.array(["a", "b"]), []],
        },
        index=pd.Index(["q1", "q2"], name="id"),
    )
    assert [json.dumps(list(row.values())) for row in plain(frame)] == [
        '["q1", "1152921504606846977", 1, 0.5, null, "2024-01-02T00:00:00", ["a", "b"]]',
        '["q2", null, 2, null, true, null, []]',
    ]
    assert list(plain(frame.reset_index(drop=True))[0]) == list(frame.columns)


def test_a_frame_among_the_settings_is_marked_as_rows_once():
    given = plain({"params": {"people": pd.DataFrame({"age": [34, np.nan]})}})
    assert given == {"params": {"people": {"$rows": [{"age": 34}, {"age": None}]}}}
    assert plain({"written": given}) == {"written": given}


@pytest.mark.parametrize(
    ("graph", "links"),
    [
        (nx.Graph([(2, 1), (1, 0)]), [[0, 1], [1, 0], [1, 2], [2, 1]]),
        (nx.DiGraph([(2, 1), (0, 1)]), [[0, 1], [2, 1]]),
        (nx.DiGraph([("cy", "bo"), ("ada", "cy")]), [[0, 1], [2, 0]]),
        (nx.MultiGraph([(1, 2), (1, 2)]), [[0, 1], [1, 0]]),
        (nx.empty_graph(3), []),
    ],
)
def test_a_graph_becomes_its_links(graph, links):
    assert plain({"params": {"shape": graph}}) == {"params": {"shape": links}}


def test_a_graph_with_a_loop_is_refused():
    with pytest.raises(InputError, match=r"params\.shape: the node 'a' is linked to itself"):
        plain({"params": {"shape": nx.Graph([("a", "a")])}})


def test_any_json_value_passes_unchanged():
    draw = random.Random(1)

    def value(depth):
        makers = [
            lambda: draw.randint(1 - 2**53, 2**53 - 1),
            lambda: draw.uniform(-1, 1) * 10 ** draw.randint(-300, 300),
            lambda: chr(draw.randrange(0xD000)),
            lambda: draw.choice([None, True, False]),
            lambda: [value(depth + 1) for _ in range(draw.randrange(4))],
            lambda: {f"k{draw.random()}": value(depth + 1) for _ in range(draw.randrange(4))},
        ]
        return draw.choice(makers if depth < 4 else makers[:4])()

    for _ in range(500):
        given = value(0)
        assert json.dumps(plain(given)) == json.dumps(given)
