"""Which code is the user's own, and its syntax without comments and layout."""

from __future__ import annotations

import ast
import dis
import importlib.util
import inspect
import linecache
import site
import sys
import sysconfig
import textwrap
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import EpisodeError

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)

_trees: dict[str, tuple[list[str], ast.AST]] = {}


def is_outside_libraries(path: str) -> bool:
    is_made_up = path in ("", "built-in", "frozen") or path.startswith("<frozen")
    return not is_made_up and not path.startswith(_LIBRARIES) and "-packages/" not in path


def is_own(path: str) -> bool:
    """Whether this is a file or a notebook's cell of the user's, with its source at hand."""
    return is_outside_libraries(path) and bool(linecache.getlines(path))


def is_own_class(kind: object) -> bool:
    if not isinstance(kind, type):
        return False
    module = sys.modules.get(kind.__module__)
    # What make_dataclass makes names one of these modules, and is not in it.
    if kind.__module__ in ("types", "abc"):
        return getattr(module, kind.__name__, None) is not kind
    return kind.__module__ == "__main__" or is_own(getattr(module, "__file__", None) or "")


def is_own_function(value: object) -> bool:
    return isinstance(value, types.FunctionType) and is_own(value.__code__.co_filename)


def pin_sources() -> None:
    """Keep the lines that were loaded, so that tracebacks fit the code after its file is edited."""
    for path, (lines, _) in _trees.items():
        linecache.cache[path] = (0, None, lines, path)


def parsed(path: str) -> ast.AST:
    lines = linecache.getlines(path)
    if path not in _trees or _trees[path][0] is not lines:
        try:
            _trees[path] = (lines, ast.parse("".join(lines)))
        except SyntaxError:
            _trees[path] = (lines, ast.Module([], []))
    return _trees[path][1]


def first_line(node: Any) -> int:
    return int(min(part.lineno for part in [node, *getattr(node, "decorator_list", ())]))


def text_at(path: str, node: Any) -> str:
    lines = linecache.getlines(path)[first_line(node) - 1 : node.end_lineno]
    return textwrap.dedent("".join(lines)).rstrip()


def node_of(code: types.CodeType) -> ast.AST:
    """Find a function's definition. Lambdas on one line are taken together."""
    found: list[Any] = [
        node
        for node in ast.walk(parsed(code.co_filename))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and first_line(node) == code.co_firstlineno
    ]
    if not found:
        raise EpisodeError(
            f"{code.co_filename} has changed since {code.co_name} was loaded from it; load it again"
        )
    node: ast.AST = found[0] if len(found) == 1 else ast.copy_location(ast.Tuple(found), found[0])
    return node


def class_text(kind: type) -> str:
    """Find a class's source. One from a notebook does not know its cell, so take the latest."""
    home = getattr(sys.modules.get(kind.__module__), "__file__", "")
    for path in filter(is_own, [home, *reversed(linecache.cache)]):
        for node in ast.walk(parsed(path)):
            if isinstance(node, ast.ClassDef) and node.name == kind.__name__:
                return text_at(path, node)
    return ""


def names_used(code: types.CodeType, tree: ast.AST, is_recorded: bool) -> tuple[set[str], set[str]]:
    """List the globals and attributes that are used in recorded functions, or outside them."""
    given = [
        part
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and _is_mark(node.func)
        for argument in node.args
        for part in ast.walk(argument)
    ]
    inside = {name for name, node in _mentions(tree) if node in given}
    only_inside = inside - {name for name, node in _mentions(tree) if node not in given}

    functions: list[Any] = [node for node in given if isinstance(node, ast.Lambda)]
    functions += [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and (node.name in only_inside or any(map(_is_mark, node.decorator_list)))
    ]
    lines = {line for it in functions for line in range(first_line(it), it.end_lineno + 1)}

    read: set[str] = set()
    attributes: set[str] = set()
    for part in _nested(code):
        used = set(part.co_names)
        if part.co_firstlineno in lines:
            used = used if is_recorded else set()
        else:
            used = used & inside if is_recorded else used - only_inside
        read |= used & _globals_read(part)
        attributes |= used
    return read, attributes


def _is_mark(node: ast.AST) -> bool:
    return getattr(node, "id", getattr(node, "attr", "")) == "recorded"


def _mentions(tree: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute):
            yield node.id if isinstance(node, ast.Name) else node.attr, node


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _globals_read(code: types.CodeType) -> set[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL")
    return {step.argval for step in dis.get_instructions(code) if step.opname in loads}


def names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def names_and_attributes(tree: ast.AST) -> set[str]:
    return {name for name, _ in _mentions(tree)}


def files_of_package(name: str) -> list[str]:
    """List the modules of the top package of this one, if it is the user's own."""
    folders = getattr(sys.modules.get(name.partition(".")[0]), "__path__", ())
    return [
        str(path)
        for folder in filter(is_outside_libraries, folders)
        for path in Path(folder).rglob("*.py")
    ]


def annotated_names(tree: ast.AST) -> set[str]:
    """List the names in annotations, which `from __future__ import annotations` leaves unread."""
    parts = [
        getattr(node, key, None) for node in ast.walk(tree) for key in ("annotation", "returns")
    ]
    return {name for part in parts if part for name in names_in(part)}


def imported(tree: ast.AST, package: str | None) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def outline(node: object) -> object:
    """Give a syntax tree without its empty fields, which differ between versions of Python."""
    if isinstance(node, list):
        return [outline(part) for part in node]
    if not isinstance(node, ast.AST):
        return repr(node)

    # A formatter indents docstrings anew.
    if isinstance(node, ast.Expr) and isinstance(text := getattr(node.value, "value", None), str):
        return inspect.cleandoc(text)
    fields = [it for it in ast.iter_fields(node) if it[0] not in ("kind", "ctx")]
    return [type(node).__name__, {k: outline(it) for k, it in fields if it not in (None, [])}]
