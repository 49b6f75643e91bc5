"""Which edits are a change of an episode's code, and what is stored of it."""

import linecache
import re
import sys
import textwrap

import pytest

from murmur_sim._host.code import Code
from murmur_sim._host.load import load

IMPORTS = """from __future__ import annotations
import collections, dataclasses, enum, functools, logging, os, pathlib, random, string, typing
from os import environ
import pydantic
import murmur_sim as murmur
"""


@pytest.fixture
def code_of(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def unload():
        for name in ("edited", "helper", "games"):
            sys.modules.pop(name, None)

    def code_of(text, helper=""):
        path = tmp_path / "edited.py"
        path.write_text(f"{IMPORTS}{textwrap.dedent(text)}\nasync def episode(ep): return X")
        (tmp_path / "helper.py").write_text(helper)
        linecache.clearcache()
        unload()

        code = Code(*load({"file": path, "function": "episode"}))
        assert code.changed_state() == []
        return code

    yield code_of
    unload()


@pytest.mark.parametrize(
    "text",
    [
        "X = string.Template('Give N')",
        "X = 'Give N'.format",
        "X = random.Random(N)",
        "X = pathlib.Path('vN/prompt.txt')",
        "X = collections.defaultdict(lambda: N)",
        "X = functools.partial(max, N)",
        "class X: _RATE = N",
        "class X: model_name = N",
        "class X(enum.Enum): A = N",
        "class X(typing.NamedTuple): a: int = N",
        "R = N\nclass X:\n @property\n def _a(self): return R",
        "R = N\nclass X:\n @functools.cached_property\n def a(self): return R",
        "@functools.singledispatch\ndef X(a): pass\n@X.register(int)\ndef _(a): return N",
        "@dataclasses.dataclass\nclass X:\n 'Say N.'",
        "G = typing.Annotated[int, pydantic.Field(le=N)]\n@dataclasses.dataclass\nclass X: a: G",
        "class X(pydantic.BaseModel): a: int = pydantic.Field(default_factory=lambda: N)",
        "class Y:\n def __init__(self, a): self.a = a\nX = Y(N)",
        "T = N\n@murmur.recorded\ndef X(): return T",
        "import types\nT = types.SimpleNamespace(k=N)\n@murmur.recorded\ndef X(): return T.k",
        "def make():\n class Y: RATE = N\n return Y\nX = make()",
        "@dataclasses.dataclass(slots=True)\nclass Y: a: int\nX = Y(N)",
        "class Y: pass\nX = [Y() for _ in range(12)]\nfor y in X: y.all, y.a = list(X), N",
        "X = pydantic.TypeAdapter(typing.Annotated[int, pydantic.Field(le=N)])",
        "import numpy\nX = numpy.full((999, 99), N)",
        "import pandas\nX = pandas.DataFrame({'a': [7]}, dtype=[0, 'int8', 'int64'][N])",
        "import pandas\nX = pandas.Series([[0, 7, '7'][N]], dtype=object)",
        "def X(): pass\nX.rate = N",
        "X = dataclasses.make_dataclass('X', [('a', int, N)])",
        "R = N\ndef X(): return globals()['R']",
        "def y(): return N\ndef X(): return globals()['y']()",
        "class X:\n @functools.singledispatchmethod\n def f(s, a): pass\n"
        " @f.register(int)\n def _(s, a): return N\n @f.register(str)\n def _(s, a): pass",
        "T = N\ndef y(): return T\ndef X(): return murmur.recorded(y)",
    ],
)
def test_an_edit_changes_the_digest_and_loading_again_does_not(code_of, text):
    first, again, edited = (code_of(re.sub("N(?![a-z])", n, text)) for n in "112")
    assert first.digest == again.digest != edited.digest


def played(code_of, text):
    """What has changed once X has been called."""
    code = code_of(text)
    sys.modules["edited"].X()
    return code.changed_state()


@pytest.mark.parametrize(
    "text",
    [
        "D = collections.defaultdict(int, a=1)\ndef X(): return D['b']",
        "D = collections.defaultdict(lambda: collections.defaultdict(list))\ndef X(): D[1][2]",
        "import ipaddress\nD = ipaddress.ip_network('10.0.0.0/8')\ndef X(): D.hostmask",
        "import pandas\nD = pandas.CategoricalDtype(['a'])\ndef X(): hash(D)",
        "import email.headerregistry as e\nD = e.Group()\ndef X(): D._text = str(D)",
        "class Y:\n @functools.cached_property\n def a(self): return 1\nD = Y()\ndef X(): D.a",
        "@functools.cache\ndef X(): return 1",
        "@functools.singledispatch\ndef y(a): pass\ndef X(): y(1)",
        "from random import shuffle\ndef X(): shuffle([1, 2])",
    ],
)
def test_reading_changes_nothing(code_of, text):
    assert played(code_of, text) == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("D = collections.defaultdict(int)\ndef X(): D['b'] += 1", "global D"),
        ("D = collections.defaultdict(list)\ndef X(): D['b'].append(1)", "global D"),
        ("D = collections.defaultdict(lambda: len(D))\ndef X(): D['b']", "global D"),
        ("D = random.Random(1)\ndef X(): D.random()", "global D"),
        ("D = collections.deque()\ndef X(): D.append(1)", "global D"),
        ("import graphlib\nD = graphlib.TopologicalSorter()\ndef X(): D.add(1)", "global D"),
        ("import types\nD = types.SimpleNamespace()\ndef X(): D.a = 1", "global D"),
        ("class Y: _a = None\nD = Y()\ndef X(): D._a = 1", "global D"),
        ("def X(seen=[]): seen.append(1)", "attribute of X"),
        ("def X(): X.calls = 1", "attribute of X"),
        (
            "def y():\n n = 0\n def x():\n  nonlocal n\n  n += 1\n return x\nX = y()",
            "attribute of X",
        ),
        ("class Y:\n def f(self, seen=[]): seen.append(1)\ndef X(): Y().f()", "attribute of f"),
        ("X = functools.partial([].append, 1)", "attribute of X"),
    ],
)
def test_state_is_noticed_wherever_it_is_kept(code_of, text, name):
    (changed,) = played(code_of, text)
    assert changed.endswith(name)


@pytest.mark.parametrize(
    "body",
    [
        "return murmur.recorded(fetch)",
        "return murmur.recorded(lambda: KEY)",
        "def own(): return KEY\n return murmur.recorded(own)",
    ],
)
def test_a_function_that_is_marked_inside_an_episode_keeps_its_globals_to_itself(code_of, body):
    code = code_of(f"KEY = 'sk-written-out'\ndef fetch(): return KEY\ndef X():\n {body}")
    assert "sk-" not in code.describe()["source"]


def test_a_package_counts_whole_where_its_modules_are_named_by_a_text(code_of, tmp_path):
    (tmp_path / "games").mkdir()
    digests = []
    for rules in ("STAKE = 1", "STAKE = 1  # why", "STAKE = 2"):
        (tmp_path / "games/chess.py").write_text(rules)
        text = "def X(name):\n import games, importlib\n importlib.import_module(f'games.{name}')"
        digests.append(code_of(text).digest)
    assert digests[0] == digests[1] != digests[2]


def test_a_helpers_values_count_and_a_loggers_level_does_not(code_of, monkeypatch):
    text = (
        "import helper\nlog = logging.getLogger('a')\nlog.setLevel(%d)\ndef X(): log, helper.RATE"
    )
    helper = "import os\nRATE = os.environ['RATE']"
    digests = []
    for level, rate in [(10, "1"), (20, "1"), (20, "2")]:
        monkeypatch.setenv("RATE", rate)
        digests.append(code_of(text % level, helper).digest)
    assert digests[0] == digests[1] != digests[2]


def test_no_key_is_stored_and_one_from_the_environment_may_change(code_of, monkeypatch):
    text = """
        WRITTEN, URL = "sk-written-out", os.environ["LAB_URL"]
        SETTINGS = {"key": os.environ["LAB_KEY"]}

        class Client:
            def get(self): return WRITTEN, URL

        @murmur.recorded
        def fetch(): return Client().get()

        def X(): return fetch, environ, SETTINGS
    """
    codes = []
    for number in "12":
        monkeypatch.setenv("LAB_KEY", f"sk-secret-{number}")
        monkeypatch.setenv("LAB_URL", f"http://lab-{number}")
        codes.append(code_of(text))

    stored = codes[0].describe()["source"]
    assert codes[0].digest == codes[1].digest
    assert "def fetch" in stored
    assert "sk-" not in stored
    assert "http://" not in stored
