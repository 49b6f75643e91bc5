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

    def code_of(text, helper=""):
        path = tmp_path / "edited.py"
        path.write_text(f"{IMPORTS}{textwrap.dedent(text)}\nasync def episode(ep): return X")
        (tmp_path / "helper.py").write_text(helper)
        linecache.clearcache()
        try:
            code = Code(*load({"file": path, "function": "episode"}))
            assert code.changed_globals() == []
            return code
        finally:
            for name in ("edited", "helper"):
                sys.modules.pop(name, None)

    return code_of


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
    ],
)
def test_an_edit_changes_the_digest_and_loading_again_does_not(code_of, text):
    first, again, edited = (code_of(re.sub("N(?![a-z])", n, text)) for n in "112")
    assert first.digest == again.digest != edited.digest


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
