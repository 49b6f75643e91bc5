"""Reads {names, expressions, templates} as JSON, and prints what Jinja2 makes of each."""

import json
import sys
import warnings
from copy import deepcopy

from jinja2 import Environment, StrictUndefined


class Missing(StrictUndefined):
    """Jinja2 would print a list that holds one as [Undefined]."""

    __repr__ = StrictUndefined._fail_with_undefined_error


def whole(value):
    """Murmur has one kind of number, and prints a whole one without .0."""
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e16
        else value
    )


def attempt(compute, source):
    try:
        return {"value": json.loads(json.dumps(compute(source), allow_nan=False))}
    except Exception as error:
        return {"error": type(error).__name__}


warnings.simplefilter("ignore", SyntaxWarning)
cases = json.load(sys.stdin)
names = cases["names"]
jinja = Environment(trim_blocks=True, lstrip_blocks=True, undefined=Missing, finalize=whole)


def value_of(source):
    return jinja.compile_expression(source, undefined_to_none=False)(**deepcopy(names))


def rendered(source):
    return jinja.from_string(source).render(**deepcopy(names))


json.dump(
    {
        "expressions": [attempt(value_of, source) for source in cases["expressions"]],
        "templates": [attempt(rendered, source) for source in cases["templates"]],
    },
    sys.stdout,
)
