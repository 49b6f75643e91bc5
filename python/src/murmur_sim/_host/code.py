"""What an episode's code is: a digest that only comments and layout leave alone, and its source.

The code is all that the function can reach: the user's own functions, classes and modules, and the
values of the globals that they read. So a script's other lines, or a notebook's other cells, may
change.

What a recorded function reaches is `outside`. Its values may be keys, clients and caches, so they
are never stored and may change as it runs. Those that come from the environment, and the insides of
libraries' objects, are no part of the digest either.
"""

from __future__ import annotations

import ast
import collections
import contextlib
import csv
import dataclasses
import enum
import functools
import hashlib
import importlib
import importlib.metadata
import importlib.util
import inspect
import io
import json
import logging
import os
import platform
import random
import re
import sys
import threading
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pydantic
from pydantic.fields import FieldInfo

from ..errors import EpisodeError
from . import source, state
from .values import Json

GENERATORS = {"random": random.random.__self__, "numpy.random": np.random.rand.__self__}  # type: ignore[attr-defined]
"""The global generators, by the module whose functions are their methods."""

_SECRET = re.compile("(KEY|TOKEN|SECRET|PASS|PASSWORD)(_|$)", re.IGNORECASE)
_SHORTEST_SECRET = 8
_LONGEST_VALUE = 2000
_LONGEST_SOURCE = 200_000
_DEEPEST = 120
_VALUES = {
    "argparse",
    "builtins",
    "collections",
    "datetime",
    "decimal",
    "fractions",
    "re",
    "string",
    "types",
    "uuid",
}
"""Modules whose objects are values, and no clients."""

_Scope = Mapping[str, Any]


class Code:
    def __init__(self, function: Callable[..., Any]) -> None:
        inner = inspect.unwrap(getattr(function, "func", function))
        self.name: str = inner.__name__
        self.folder = os.path.dirname(inner.__code__.co_filename)

        self._environment = {it for it in os.environ.values() if len(it) >= _SHORTEST_SECRET}
        self._secrets = {it for key, it in os.environ.items() if _SECRET.search(key)}
        self._secrets &= self._environment

        self.files: set[str] = set()
        """The user's modules that count as a whole."""
        self.sets: list[set[Any]] = []
        """Those that an episode can reach."""

        self._pieces: dict[str, None] = {}
        self._packages: set[str] = set()
        self._known: dict[object, tuple[object, object]] = {}
        """Code and globals as they first were, each with the object that keeps its id alive."""
        self._within: list[int] = []
        self._watched: dict[tuple[str, str], tuple[_Scope, str]] = {}
        self._first_keys: dict[int, tuple[set[object], object]] = {}
        """What a defaultdict or a library's object held when the code was loaded."""
        self._met: dict[int, tuple[int, object]] = {}
        self._is_loaded = False
        self._lock = threading.RLock()
        self.digest = _digest(self._shape(function, outside=False))

        self._watched["__main__", ""] = ({"": function}, "")
        # Taken again, since a cycle was cut short where the first walk happened to enter it.
        for key, (scope, _) in list(self._watched.items()):
            self._watched[key] = (scope, self._apart(scope[key[1]], outside=False))
        self._is_loaded = True

    def without_secrets(self, text: str) -> str:
        """Prepare a text to be stored."""
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return re.sub(r"(://[^/:@\s]*:)[^/@\s]+@", r"\1…@", text)

    def describe(self) -> Json:
        packages = self._packages - sys.stdlib_module_names
        owners = importlib.metadata.packages_distributions() if packages else {}
        names = sorted({owner for package in packages for owner in owners.get(package, ())})

        text = self.without_secrets("\n\n".join(filter(None, self._pieces)))
        if len(text) > _LONGEST_SOURCE:
            text = f"{text[:_LONGEST_SOURCE]}\n# The rest is too long to be stored."

        versions = {name: importlib.metadata.version(name) for name in names}
        return {"source": text, "versions": {"Python": platform.python_version(), **versions}}

    def module_values(self) -> dict[str, str]:
        """Give a digest of each value that the code takes from a module, which a host imports."""
        return {
            f"{owner}.{name}": digest
            for (owner, name), (scope, digest) in self._watched.items()
            if owner != "__main__" and isinstance(scope, dict) and not _is_function(scope[name])
        }

    def changed_state(self) -> list[str]:
        """Say what episodes share that no longer holds what it did when the code was loaded."""
        return [
            f"the closure, a default or an attribute of {name or self.name}"
            if _is_function(scope.get(name))
            else f"the global {name}"
            for (_, name), (scope, digest) in list(self._watched.items())
            if self._apart(scope.get(name), outside=False) != digest
        ]

    def key_of(self, call: functools.partial[Any]) -> str:
        """Digest a call of a recorded function: its code, its closure and its arguments."""
        return self._apart(call, outside=True)

    def _apart(self, value: object, outside: bool) -> str:
        with self._lock:
            outer, self._met = self._met, {}
            try:
                return _digest(self._shape(value, outside))
            finally:
                self._met = outer

    def _as_loaded(self, value: object, make: Callable[[], object]) -> object:
        """Take what recorded functions may change as it was when the code was loaded."""
        if self._is_loaded and id(value) not in self._known:
            return make()
        return self._once(id(value), value, make)

    def _shape(self, value: Any, outside: bool) -> object:
        """Reduce a value to JSON that is the same in every process."""
        if isinstance(value, enum.Enum):
            return [self._class(type(value), outside), value.name]
        if isinstance(value, str):
            text = value.replace(self.folder, ".") if len(self.folder) > 1 else str(value)
            if text in (self._environment if outside else self._secrets):
                return None
            for secret in self._secrets:
                text = text.replace(secret, "")
            return text
        if value is None or isinstance(value, bool | int | float | bytes | complex):
            return [repr(value)]
        if id(value) in self._within or len(self._within) > _DEEPEST:
            return "again"

        self._within.append(id(value))
        try:
            if isinstance(value, types.ModuleType):
                return self._module(value)
            if origin := typing.get_origin(value):
                return [getattr(origin, "__name__", ""), self._all(typing.get_args(value), outside)]
            if isinstance(value, type):
                return self._class(value, outside)
            if inspect.isroutine(value) or isinstance(value, property | functools.partial):
                return self._routine(value, outside)
            if holds_recorded(value):
                return self._as_loaded(value, lambda: self._data(value, outside=True))
            return self._data(value, outside)
        finally:
            self._within.pop()

    def _all(self, values: Iterable[object], outside: bool) -> list[object]:
        return [self._shape(value, outside) for value in values]

    def _once(self, key: object, owner: object, make: Callable[[], object]) -> object:
        if key not in self._known:
            self._known[key] = ("again", owner)
            self._known[key] = (_digest(make()), owner)
        return self._known[key][0]

    def _data(self, value: Any, outside: bool) -> object:
        is_own = source.is_own_class(type(value))
        kind = self._class(type(value), outside) if is_own else type(value).__name__

        if value is os.environ or isinstance(value, io.IOBase | logging.Logger):
            return None
        if any(value is generator for generator in GENERATORS.values()):
            return kind
        if is_own and not isinstance(value, tuple):
            if id(value) in self._met:
                return self._met[id(value)][0]
            self._met[id(value)] = (len(self._met), value)
        if isinstance(value, pydantic.TypeAdapter):
            return self._all([value._type, value._config], outside)
        if isinstance(value, FieldInfo):
            given = [it for it in value.__repr_args__() if it[0] != "annotation"]
            return self._all([value.annotation, value.default_factory, given], outside)
        if isinstance(value, typing.ForwardRef):
            return value.__forward_arg__
        if kind == "TypeAliasType":
            return self._shape(value.__value__, outside)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        if isinstance(value, Mapping):
            factory = getattr(value, "default_factory", None)
            entries = value if outside else self._written(value)
            return [kind, self._all([factory, *entries, *entries.values()], outside)]
        if isinstance(value, list | tuple):
            return [kind, self._all(value, outside)]
        if isinstance(value, set | frozenset):
            if type(value) is set and not (outside or self._is_loaded):
                self.sets.append(value)
            return sorted(self._apart(it, outside) for it in value)
        if isinstance(value, os.PathLike):
            return self._shape(os.fspath(value), outside)

        # What NumPy and pandas print leaves most of a large table out.
        if hasattr(type(value), "to_csv"):
            dtypes = [value.index.dtype, *(value.dtypes if value.ndim == 2 else [value.dtype])]
            return self._all([repr(dtypes), value.to_csv(quoting=csv.QUOTE_NONNUMERIC)], outside)
        if hasattr(type(value), "tolist"):
            return self._all([str(getattr(value, "dtype", "")), value.tolist()], outside)
        if hasattr(type(value), "__murmur_label__") or (
            outside and not is_own and type(value).__module__ not in _VALUES
        ):
            return getattr(value, "__murmur_label__", kind)

        # All that pickle would keep of it. What cannot be pickled has no state to speak of.
        with contextlib.suppress(TypeError, NotImplementedError, RuntimeError):
            attributes, rest = state.parts_of(value)
            if not outside:
                attributes = self._uncached(value, attributes)
            return [kind, self._all([attributes, rest], outside)]
        return [kind, re.sub(r" at 0x[0-9a-f]+", "", repr(value))]

    def _held_at_first(self, owner: object, now: set[Any], if_new: set[Any]) -> set[Any]:
        if not self._is_loaded:
            self._first_keys.setdefault(id(owner), (now, owner))
        return self._first_keys.get(id(owner), (if_new, None))[0]

    def _written(self, mapping: Mapping[Any, Any]) -> Mapping[Any, Any]:
        """Leave out the entries that a defaultdict has gained by being read."""
        if not isinstance(mapping, collections.defaultdict) or not mapping.default_factory:
            return mapping
        if not (later := mapping.keys() - self._held_at_first(mapping, set(mapping), set())):
            return mapping

        blank = self._apart(mapping.default_factory(), outside=False)
        read = {key for key in later if self._apart(mapping[key], outside=False) == blank}
        return {key: entry for key, entry in mapping.items() if key not in read}

    def _uncached(self, owner: object, attributes: Json) -> Json:
        """Leave out the attributes that an object fills in as it is read."""
        kind: type = type(owner)
        kept = {key: it for key, it in attributes.items() if not state.is_lazy(kind, key)}
        if source.is_own_class(kind):
            return kept

        # A library keeps a cache under that name, or in a private attribute that is unset at first.
        kept = {key: it for key, it in kept.items() if not state.is_cache(key, it)}
        filled = {key for key, it in kept.items() if it is not None}
        filled = self._held_at_first(owner, filled, filled)
        return {key: it for key, it in kept.items() if key in filled or not key.startswith("_")}

    def _routine(self, value: Any, outside: bool) -> object:
        if isinstance(value, types.MethodType) and source.is_own_class(type(value.__self__)):
            return self._all([value.__self__, value.__func__], outside)
        # functools.wraps copies the mark to a decorator's wrapper.
        if getattr(value, "__murmur_recorded__", None) is value:
            return ["recorded", self._shape(vars(value)["__wrapped__"], outside=True)]
        if source.is_own_function(value):
            cells = [it.cell_contents for it in value.__closure__ or () if it != types.CellType()]
            kinds = [kind for kind in _annotations(value).values() if not isinstance(kind, str)]
            attributes = {name: it for name, it in vars(value).items() if not name.startswith("__")}
            parts = [*cells, *kinds, value.__defaults__, value.__kwdefaults__, attributes]
            key = (value.__code__, value.__code__.co_filename, outside)
            own = self._once(key, None, lambda: self._function(value, outside))
            if outside:
                return [own, self._as_loaded(value, lambda: self._all(parts, outside))]
            return [own, self._all(parts, outside)]

        if isinstance(value, functools.partial):
            return self._all([value.func, value.args, value.keywords], outside)
        if isinstance(value, property):
            return self._all([value.fget, value.fset], outside)
        if handlers := getattr(getattr(value, "dispatcher", value), "registry", None):
            return self._all([*handlers, *handlers.values()], outside)
        if inner := getattr(value, "__wrapped__", None) or getattr(value, "func", None):
            return self._shape(inner, outside)

        owner = getattr(value, "__self__", None)
        is_plain = owner is None or isinstance(owner, types.ModuleType)
        if is_plain or any(owner is generator for generator in GENERATORS.values()):
            return self._library(value)
        return self._all([owner, getattr(value, "__func__", value.__name__)], outside)

    def _function(self, function: types.FunctionType, outside: bool) -> object:
        code, scope = function.__code__, function.__globals__
        node = source.node_of(code)
        self._pieces[source.text_at(code.co_filename, node)] = None
        modules = self._imports(node, scope.get("__package__"))

        shapes = [source.outline(node), self._all(modules, outside)]
        shapes.append(self._found_by_text(node, scope, modules))
        shapes.append(self._annotated(source.annotated_names(node), scope, outside))
        # By name, since versions of Python nest comprehensions differently.
        for is_recorded in (False, True):
            read, attributes = source.names_used(code, node, is_recorded)
            reached = [*modules, *(scope.get(name) for name in sorted(read))]
            shapes.append(self._globals(read, scope, outside or is_recorded))
            shapes.append(self._members(reached, attributes, outside or is_recorded))
        return shapes

    def _found_by_text(self, tree: ast.AST, scope: _Scope, modules: list[Any]) -> object:
        """Take in all that `globals()` or `import_module` could give to this code."""
        names, shapes = source.names_and_attributes(tree), []

        if "globals" in source.names_in(tree) and not isinstance(tree, ast.Module):
            if scope["__name__"] == "__main__":
                raise EpisodeError(
                    "globals() hides which names of a script or a notebook the code needs; "
                    "put the choices in a dict, or move the code to a file of its own"
                )
            shapes.append(self._globals(set(scope), scope, outside=True))

        if names & {"import_module", "__import__"}:
            packages = [scope.get("__package__") or "", *(it.__name__ for it in modules)]
            paths = {path for name in packages for path in source.files_of_package(name)}
            self.files |= paths
            shapes.append([_digest(source.outline(source.parsed(it))) for it in sorted(paths)])
        return shapes

    def _annotated(self, names: set[str], scope: _Scope, outside: bool) -> object:
        """Leave out what a library gives, which a script's function does not take along."""

        def is_own(value: object) -> bool:
            if source.is_own_class(value) or source.is_own_function(value):
                return True
            return bool(typing.get_origin(value)) or isinstance(value, int | float | str | tuple)

        return self._globals({name for name in names if is_own(scope.get(name))}, scope, outside)

    def _members(self, reached: list[Any], names: set[str], outside: bool) -> object:
        """Follow these attributes of the user's modules, and of the modules within them."""
        modules = [it for it in reached if _is_own_module(it) or _is_own_folder(it)]
        for module in modules:
            inner = [vars(module).get(name) for name in sorted(names)]
            modules += [
                it
                for it in inner
                if (_is_own_module(it) or _is_own_folder(it)) and it not in modules
            ]
        return [self._globals(names, vars(module), outside) for module in modules]

    def _globals(self, names: set[str], scope: _Scope, outside: bool, owner: str = "") -> object:
        def shape(name: str) -> object:
            value = scope[name]
            own = self._shape(value, outside)
            is_fixed = isinstance(value, type | types.ModuleType) or typing.get_origin(value)
            if not (outside or is_fixed or holds_recorded(value)):
                self._watched[owner or scope["__name__"], name] = (scope, _digest(own))
                if own is not None and not owner and not inspect.isroutine(value):
                    self._pieces[f"{name} = {repr(value)[:_LONGEST_VALUE]}"] = None
            return own

        return {
            name: self._once(
                (owner or id(scope), name, outside), scope, functools.partial(shape, name)
            )
            for name in sorted(names)
            if name in scope
            and not (name.startswith("__") and not source.is_own_function(scope[name]))
        }

    def _class(self, kind: type, outside: bool) -> object:
        if not source.is_own_class(kind):
            return self._library(kind)
        # A class that an episode makes is a new one each time.
        if self._is_loaded and (id(kind), outside) not in self._known:
            return kind.__qualname__
        return self._once((id(kind), outside), kind, lambda: self._own_class(kind, outside))

    def _own_class(self, kind: type, outside: bool) -> object:
        self._pieces[source.class_text(kind)] = None
        members = set(vars(kind)) - {"_abc_impl", "model_fields", "model_computed_fields"}
        members -= {"__annotate__", "__annotate_func__"}
        # The copy that a host gets of a script's class has no slots.
        members -= {name for name, it in vars(kind).items() if inspect.ismemberdescriptor(it)}
        fields: list[object] = []

        if issubclass(kind, enum.Enum):
            members = {name for name in members - set(kind.__members__) if not name.endswith("_")}
            fields = [(name, it.value) for name, it in kind.__members__.items()]
        elif dataclasses.is_dataclass(kind):
            fields = [(it.name, it.default, it.default_factory) for it in dataclasses.fields(kind)]
        elif isinstance(declared := getattr(kind, "model_fields", None), dict):
            fields = list(declared.values())
            fields.append(vars(kind).get("__private_attributes__"))

        annotations = _annotations(kind)
        written = [getattr(it, "__forward_arg__", it) for it in annotations.values()]
        written = [it for it in written if isinstance(it, str)]
        names = {name for text in written for name in source.names_in(ast.parse(text))}
        # A dataclass without a docstring is given its signature.
        doc = None if str(kind.__doc__).startswith(f"{kind.__name__}(") else kind.__doc__
        return [
            self._all([kind.__name__, doc, kind.__bases__, annotations, fields], outside),
            self._globals(members, vars(kind), outside, f"{kind.__module__} {kind.__qualname__}"),
            self._annotated(names, vars(sys.modules[kind.__module__]), outside),
        ]

    def _module(self, module: types.ModuleType) -> object:
        if not _is_own_module(module):
            self._packages.add(module.__name__.partition(".")[0])
            return module.__name__

        def whole() -> object:
            self.files.add(path := str(module.__file__))
            modules = self._imports(tree := source.parsed(path), module.__package__)
            found = self._found_by_text(tree, vars(module), modules)
            return [source.outline(tree), self._all(modules, outside=True), found]

        return self._once(id(module), module, whole)

    def _imports(self, tree: ast.AST, package: str | None) -> list[types.ModuleType]:
        """Load the user's modules that this imports now, so that a later edit is not mixed in."""
        found = []
        for name in source.imported(tree, package):
            top = name.partition(".")[0]
            with contextlib.suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(top)
                places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
                if any(place and source.is_outside_libraries(place) for place in places):
                    found.append(importlib.import_module(name))
                else:
                    self._packages.add(top)
        return found

    def _library(self, value: object) -> str:
        self._packages.add(str(getattr(value, "__module__", "")).partition(".")[0])
        return getattr(value, "__name__", "")


def holds_recorded(value: object) -> bool:
    kinds = type(value).__mro__ if source.is_own_class(type(value)) else ()
    return any(hasattr(it, "__murmur_recorded__") for kind in kinds for it in vars(kind).values())


def _is_function(value: object) -> bool:
    return inspect.isroutine(value) or isinstance(value, functools.partial)


def _annotations(owner: Any) -> dict[str, Any]:
    try:
        return inspect.get_annotations(owner)
    except NameError:
        return {}


def _is_own_folder(value: object) -> bool:
    """Whether it is a package of the user's without __init__.py."""
    paths = vars(value).get("__path__", ()) if isinstance(value, types.ModuleType) else ()
    return any(map(source.is_outside_libraries, paths))


def _is_own_module(value: object) -> bool:
    path = getattr(value, "__file__", None) if isinstance(value, types.ModuleType) else None
    return bool(path) and source.is_outside_libraries(str(path)) and Path(str(path)).suffix == ".py"


def _digest(shape: object) -> str:
    return hashlib.sha256(json.dumps(shape).encode()).hexdigest()[:16]
