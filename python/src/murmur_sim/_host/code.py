"""What an episode's code is: a digest that only comments and layout leave alone, and its source.

The code is all that the function can reach: the user's own functions, classes and modules, and the
values of the globals that they read. So a script's other lines, or a notebook's other cells, may
change. Values that only recorded functions read are left out, since they hold keys and addresses.
"""

from __future__ import annotations

import ast
import dataclasses
import dis
import enum
import functools
import hashlib
import importlib
import importlib.metadata
import importlib.util
import inspect
import json
import linecache
import os
import platform
import re
import site
import sys
import sysconfig
import textwrap
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import EpisodeError
from .values import Json

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)
_LONGEST_VALUE = 2000
_LONGEST_SOURCE = 200_000


class Code:
    def __init__(self, function: Callable[..., Any], *, has_values: bool = True) -> None:
        self._pieces: dict[str, None] = {}
        self._packages: set[str] = set()
        self._seen: dict[tuple[int, bool], object] = {}
        self._globals: dict[str, tuple[Mapping[str, Any], str]] = {}
        self.name = getattr(function, "func", function).__name__
        self.digest = _digest(self._shape(function, has_values))

    def describe(self) -> Json:
        packages = self._packages - sys.stdlib_module_names
        owners = importlib.metadata.packages_distributions() if packages else {}
        names = sorted({owner for package in packages for owner in owners.get(package, ())})
        source = "\n\n".join(self._pieces)
        if len(source) > _LONGEST_SOURCE:
            source = f"{source[:_LONGEST_SOURCE]}\n# The rest is too long to be stored."

        versions = {name: importlib.metadata.version(name) for name in names}
        return {"source": source, "versions": {"Python": platform.python_version(), **versions}}

    def changed_globals(self) -> list[str]:
        """Name the globals that no longer hold what they did when the code was loaded."""
        return [
            name
            for name, (scope, digest) in self._globals.items()
            if _digest(Code(_nothing)._shape(scope.get(name), True)) != digest
        ]

    def _shape(self, value: Any, has_values: bool) -> object:
        """Reduce a value to JSON that is the same in every process."""
        if value is None or isinstance(value, bool | int | float | str | bytes | complex):
            return repr(value) if has_values else None

        key = (id(value), has_values)
        if key in self._seen:
            return getattr(value, "__name__", "again")
        self._seen[key] = value

        if isinstance(value, types.ModuleType):
            return self._module(value)
        if isinstance(value, functools.partial):
            return self._shape([value.func, value.args, value.keywords], has_values)
        if origin := typing.get_origin(value):
            return [getattr(origin, "__name__", ""), self._shape(typing.get_args(value), True)]
        if isinstance(value, type):
            return self._class(value, has_values)
        if inspect.isroutine(value) or isinstance(value, property):
            return self._routine(value, has_values)

        try:
            return self._data(value, has_values)
        finally:
            # Only a value that holds itself is cut short, since sharing differs between processes.
            del self._seen[key]

    def _data(self, value: Any, has_values: bool) -> object:
        def shape(part: object) -> object:
            return self._shape(part, has_values)

        kind = self._class(type(value), has_values) if _is_own_class(type(value)) else None
        if isinstance(value, enum.Enum):
            return [kind, value.name]
        if not has_values or value is os.environ:
            return kind
        if isinstance(value, Mapping):
            return [kind, [[shape(key), shape(part)] for key, part in value.items()]]
        if isinstance(value, list | tuple):
            return [kind, [shape(part) for part in value]]
        if isinstance(value, set | frozenset):
            return sorted(json.dumps(shape(part)) for part in value)
        if isinstance(value, os.PathLike):
            return Path(value).name
        if kind and hasattr(value, "__dict__"):
            return [kind, shape(vars(value))]

        # What NumPy and pandas print leaves most of a large table out.
        for whole in ("to_csv", "tolist"):
            if hasattr(type(value), whole):
                return shape(getattr(value, whole)())
        return re.sub(r" at 0x[0-9a-f]+", "", repr(value))

    def _routine(self, value: Any, has_values: bool) -> object:
        if isinstance(value, property):
            return self._shape([value.fget, value.fset], has_values)
        if hasattr(value, "__murmur_recorded__"):
            return ["recorded", self._shape(value.__wrapped__, False)]
        if isinstance(value, types.MethodType) and _is_own_class(type(value.__self__)):
            return [self._shape(part, has_values) for part in (value.__self__, value.__func__)]
        if isinstance(value, types.FunctionType) and is_own(value.__code__.co_filename):
            return self._function(value, has_values)

        inner = getattr(value, "__wrapped__", None)
        if inner and is_own(getattr(getattr(inner, "__code__", None), "co_filename", "")):
            return self._shape(inner, has_values)
        return self._library(value)

    def _function(self, function: types.FunctionType, has_values: bool) -> object:
        code, scope = function.__code__, function.__globals__
        node = _node_of(code)
        self._note(code.co_filename, node)

        names = dict.fromkeys(_globals_read(code))
        for name in annotated_names(node):
            if _is_own_class(scope.get(name)) or typing.get_origin(scope.get(name)):
                names[name] = None
        read = {
            name: self._global(name, scope, has_values)
            for name in sorted(names)
            if name in scope and not name.startswith("__")
        }

        cells = [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
        types_ = [kind for kind in function.__annotations__.values() if not isinstance(kind, str)]
        parts = [*cells, *types_, function.__defaults__, function.__kwdefaults__]
        own = [self._shape(part, has_values) for part in parts]
        return [_tree(node), read, own, self._imports(node, scope.get("__package__"))]

    def _global(self, name: str, scope: Mapping[str, Any], has_values: bool) -> object:
        value = scope[name]
        shape = self._shape(value, has_values)

        if has_values and not callable(value) and not isinstance(value, types.ModuleType):
            self._globals[name] = (scope, _digest(shape))
            self._pieces[f"{name} = {repr(value)[:_LONGEST_VALUE]}"] = None
        return shape

    def _class(self, kind: type, has_values: bool) -> object:
        if not _is_own_class(kind):
            return self._library(kind)
        self._note_class(kind)

        members = {
            name: member
            for name, member in vars(kind).items()
            if _has_own_source(member) or not name.startswith(("_", "model_"))
        }
        fields: object = getattr(kind, "model_fields", None)
        if dataclasses.is_dataclass(kind):
            fields = [(it.name, it.default, it.default_factory) for it in dataclasses.fields(kind)]
        doc = None if dataclasses.is_dataclass(kind) else kind.__doc__

        # An enum's members are of the enum.
        if issubclass(kind, enum.Enum):
            members = {name: getattr(it, "value", it) for name, it in members.items()}
        parts = [kind.__bases__, dict(sorted(members.items())), inspect.get_annotations(kind)]
        return [kind.__name__, doc, [self._shape(part, True) for part in [*parts, fields]]]

    def _module(self, module: types.ModuleType) -> object:
        path = getattr(module, "__file__", None) or ""
        if not is_own(path):
            self._packages.add(module.__name__.partition(".")[0])
            return module.__name__

        self._pieces[f"# {Path(path).name}\n{''.join(linecache.getlines(path)).rstrip()}"] = None
        return [_tree(_parsed(path)), self._imports(_parsed(path), module.__package__)]

    def _imports(self, tree: ast.AST, package: str | None) -> list[object]:
        """Load the user's modules that this imports now, so that a later edit is not mixed in."""
        found = []
        for name in _imported(tree, package):
            top = name.partition(".")[0]
            try:
                spec = importlib.util.find_spec(top)
                places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
                if any(place and _is_outside_libraries(place) for place in places):
                    found.append(self._shape(importlib.import_module(name), True))
                else:
                    self._packages.add(top)
            except (ImportError, ValueError):
                continue
        return found

    def _library(self, value: object) -> str:
        self._packages.add(str(getattr(value, "__module__", "")).partition(".")[0])
        return getattr(value, "__name__", "")

    def _note(self, path: str, node: Any) -> None:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        lines = linecache.getlines(path)[first - 1 : node.end_lineno]
        self._pieces[textwrap.dedent("".join(lines)).rstrip()] = None

    def _note_class(self, kind: type) -> None:
        """A notebook's class does not know its cell, so the latest of its name is taken."""
        home = getattr(sys.modules.get(kind.__module__), "__file__", "")
        for path in filter(is_own, [home, *reversed(linecache.cache)]):
            for node in ast.walk(_parsed(path)):
                if isinstance(node, ast.ClassDef) and node.name == kind.__name__:
                    return self._note(path, node)


_recorded: dict[types.CodeType, str] = {}


def digest_of_recorded(function: Callable[..., Any]) -> str:
    code = getattr(function, "__code__", None)
    if code is None:
        return ""
    if code not in _recorded:
        _recorded[code] = Code(function, has_values=False).digest
    return _recorded[code]


def is_own(path: str) -> bool:
    """Whether this is a file or a notebook's cell of the user's, with its source at hand."""
    return _is_outside_libraries(path) and bool(linecache.getlines(path))


def annotated_names(tree: ast.AST) -> Iterator[str]:
    """List the names in annotations, which `from __future__ import annotations` leaves unread."""
    for node in ast.walk(tree):
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield from (name.id for name in ast.walk(annotation) if isinstance(name, ast.Name))


def _nothing() -> None:
    pass


def _is_outside_libraries(path: str) -> bool:
    is_made_up = path in ("", "built-in", "frozen") or path.startswith("<frozen")
    return not is_made_up and not path.startswith(_LIBRARIES) and "-packages/" not in path


def _is_own_class(kind: object) -> bool:
    if not isinstance(kind, type):
        return False
    module = sys.modules.get(kind.__module__)
    return kind.__module__ == "__main__" or is_own(getattr(module, "__file__", None) or "")


def _has_own_source(member: object) -> bool:
    function = getattr(member, "__func__", member)
    return isinstance(function, types.FunctionType) and is_own(function.__code__.co_filename)


def _is_filled(cell: types.CellType) -> bool:
    return cell != types.CellType()


@functools.cache
def _parsed(path: str) -> ast.AST:
    lines = linecache.getlines(path)
    # Without a time, the lines stay as they were loaded, for tracebacks too.
    linecache.cache[path] = (0, None, lines, path)
    try:
        return ast.parse("".join(lines))
    except SyntaxError:
        return ast.Module([], [])


def _node_of(code: types.CodeType) -> ast.AST:
    """Find a function's definition. Lambdas on one line are taken together."""
    found = [
        node
        for node in ast.walk(_parsed(code.co_filename))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(it.lineno for it in [node, *getattr(node, "decorator_list", ())])
        == code.co_firstlineno
    ]
    if not found:
        raise EpisodeError(
            f"{code.co_filename} has changed since {code.co_name} was loaded from it; load it again"
        )
    return found[0] if len(found) == 1 else ast.copy_location(ast.Tuple(found), found[0])  # type: ignore[arg-type]


def _globals_read(code: types.CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _globals_read(constant)


def _imported(tree: ast.AST, package: str | None) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _tree(node: object) -> object:
    """Give a syntax tree without its empty fields, which differ between versions of Python."""
    if isinstance(node, list):
        return [_tree(part) for part in node]
    if not isinstance(node, ast.AST):
        return repr(node)

    fields = {name: part for name, part in ast.iter_fields(node) if name not in ("kind", "ctx")}
    # A formatter indents docstrings anew.
    if isinstance(node, ast.Expr) and isinstance(text := getattr(node.value, "value", None), str):
        return inspect.cleandoc(text)
    return [type(node).__name__, {k: _tree(it) for k, it in fields.items() if it not in (None, [])}]


def _digest(shape: object) -> str:
    return hashlib.sha256(json.dumps(shape).encode()).hexdigest()[:16]
