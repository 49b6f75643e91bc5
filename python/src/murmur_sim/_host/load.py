"""How an episode's function gets into a host: from its file, or from the process that made it."""

from __future__ import annotations

import ast
import difflib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any

from ..episode import EpisodeFunction
from ..errors import EpisodeError
from .first_call import RULE, run_to_first_call
from .packing import unpack
from .source import is_own
from .values import Json


def load(source: Json) -> list[EpisodeFunction]:
    """Give a source's function. A file that names none gives all that can be episodes."""
    if "pickle" in source:
        check(function := unpack(source))
        return [function]

    path, name = Path(source["file"]), source.get("function")
    members = vars(_imported(path, name))
    if name is None:
        return [it for it in members.values() if _is_episode(it)]
    if name not in members:
        names = [key for key, it in members.items() if _is_episode(it)]
        near = difflib.get_close_matches(name, names, 1) or names
        cure = f"did you mean {' or '.join(near)}?" if near else f"write async def {name}(ep)"
        raise EpisodeError(f"{path.name} has no function {name}; {cure}")

    check(members[name])
    return [members[name]]


def check(function: Any) -> None:
    inner = getattr(function, "func", function)
    name = getattr(inner, "__name__", repr(inner))

    if inspect.isasyncgenfunction(function):
        raise EpisodeError(f"{name} yields; return its measures, and use ep.record on the way")
    if not inspect.iscoroutinefunction(function) or not inspect.isfunction(inner):
        raise EpisodeError(f'{name} must be an "async def", so that it can await its agents')
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise EpisodeError(
            f"{name} must take one argument, the episode; it finds its parameters in ep.params"
        ) from None
    if not is_own(inspect.unwrap(inner).__code__.co_filename):
        raise EpisodeError(
            f"the source of {name} is not at hand, and a sweep keeps it; define it in a file of "
            "your own or in a notebook's cell"
        )


def _is_episode(member: object) -> bool:
    try:
        check(member)
    except EpisodeError:
        return False
    return not hasattr(member, "__murmur_recorded__")


def _imported(path: Path, function: str | None) -> Any:
    """Run a file. In a script, its episodes come before the lines that start their sweeps."""
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not spec or not spec.loader or not path.is_file():
        raise EpisodeError(f"there is no Python file {path}")

    sys.path.insert(0, str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    # From the source, since an edit within a second of the last leaves the bytecode looking fresh.
    tree = ast.parse(path.read_bytes(), path)
    try:
        line = run_to_first_call(compile(tree, path, "exec", dont_inherit=True), vars(module))
    except SystemExit as error:
        raise EpisodeError(
            f"{path.name} exits as it is loaded, with {error.code!r}. A host gives it no "
            'arguments, so put argparse and the like under if __name__ == "__main__":'
        ) from None
    if line is None:
        return module

    # To go on without these could play an earlier function of that name, or another one.
    for node in tree.body:
        if isinstance(node, ast.AsyncFunctionDef) and node.lineno > line:
            is_wanted = node.name == function if function else len(node.args.args) == 1
            if is_wanted:
                raise EpisodeError(
                    f"{path.name}:{node.lineno}: {node.name} is defined after the call of Murmur "
                    f"in line {line}, but {RULE}"
                )

    defined = [key for key, it in vars(module).items() if _is_episode(it)]
    if not (function in defined if function else defined):
        raise EpisodeError(f"{path.name}:{line}: {RULE}")
    return module
