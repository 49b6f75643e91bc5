"""What makes ordinary code safe in a host. None of it can be undone, so only a host installs it."""

from __future__ import annotations

import asyncio
import functools
import importlib
import os
import random
import sys
import threading
import time
import warnings
import zoneinfo
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import EpisodeError
from .first_call import refuse_after_call
from .loop import OUTSIDE
from .run import current
from .source import is_outside_libraries

_EFFECTS = {
    **dict.fromkeys(
        ["socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"],
        "uses the network",
    ),
    **dict.fromkeys(
        ["subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork"],
        "starts a process",
    ),
    **dict.fromkeys(["open", "os.remove", "os.rename"], "changes a file"),
    "builtins.input": "waits for the keyboard",
}
_READ_ONCE = (
    "The file could change within a sweep, and nobody would know. Read it at the top of your code, "
    "give it as a parameter, or read it in a function marked @murmur.recorded"
)


def install() -> None:
    sys.addaudithook(_refuse_effects)
    sys.breakpointhook = _point_to_debug
    _refuse_in_episodes(time, "sleep", "time.sleep stops every episode; await asyncio.sleep")
    _refuse_in_episodes(asyncio, "run", "asyncio.run is called in an episode; await the function")
    _fail_on_forgotten_awaits()
    _refuse_unseen_imports()

    _keep_from_other_threads(random, random.__all__, random.Random())
    _keep_from_other_threads(np.random, np.random.__all__, np.random.RandomState())
    # So that what a module draws as it is imported is the same in every host.
    random.seed(0)
    np.random.seed(0)

    # It would start its coroutines in the order of their addresses.
    as_completed = asyncio.as_completed
    asyncio.as_completed = lambda fs, **options: as_completed(
        [asyncio.ensure_future(awaitable) for awaitable in fs], **options
    )


def _refuse_effects(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec":
        _expect_seen(getattr(arguments[0], "co_filename", ""))
    if event not in _EFFECTS:
        return
    if not (run := current()):
        return refuse_after_call()
    if event == "open":
        path, _, flags = arguments
        if path == os.devnull or isinstance(path, int):
            return
        if not flags & (os.O_WRONLY | os.O_RDWR):
            if _is_users_data(os.path.abspath(os.fsdecode(path)), run.code.folder):
                run.loop.fail(EpisodeError(f"this reads {path}. {_READ_ONCE}"))
            return
    if not _is_importing():
        run.loop.fail(EpisodeError(f"this {_EFFECTS[event]}. {OUTSIDE}"))


def _expect_seen(path: str) -> None:
    is_users = path.endswith(".py") and is_outside_libraries(path)
    if is_users and (run := current()) and path not in run.code.files:
        message = (
            f"this loads {path} by its name as a text, so a change to it would go unnoticed. "
            'Write "import" with that module, or with its package, inside the function'
        )
        run.loop.fail(EpisodeError(message))


def _refuse_unseen_imports() -> None:
    """Cover the modules that are loaded already, which are not executed again."""
    import_module = importlib.import_module

    @functools.wraps(import_module)
    def guarded(name: str, package: str | None = None) -> Any:
        module = import_module(name, package)
        _expect_seen(getattr(module, "__file__", None) or "")
        return module

    importlib.import_module = guarded


def _is_users_data(path: str, folder: str) -> bool:
    """A library may read its own data, and Python its source and what is installed."""
    is_pythons = path.endswith((".py", ".pyc")) or "-info/" in path
    if not os.path.isfile(path) or path.startswith(zoneinfo.TZPATH):
        return False
    if is_pythons or not is_outside_libraries(path) or _is_importing():
        return False

    projects = {os.getcwd(), folder} - {"", "/", os.path.expanduser("~")}
    is_in_project = path.startswith(tuple(f"{project}/" for project in projects))
    opener: Any = sys._getframe(2)
    while opener.f_globals.get("__name__", "").startswith(("pathlib", "pandas", "numpy.lib")):
        opener = opener.f_back
    return is_in_project or is_outside_libraries(opener.f_code.co_filename)


def _is_importing() -> bool:
    """A library may fill its caches, or fetch its data, the first time that it is used."""
    frame: Any = sys._getframe()
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


def _point_to_debug(*args: object, **options: object) -> None:
    print("breakpoint() is skipped here; sweep.debug(function, episode) stops at it", flush=True)


def _refuse_in_episodes(module: object, name: str, message: str) -> None:
    original = getattr(module, name)

    @functools.wraps(original)
    def guarded(*args: Any, **options: Any) -> Any:
        if (run := current()) and not _is_importing():
            run.loop.fail(EpisodeError(message))
        return original(*args, **options)

    setattr(module, name, guarded)


def _fail_on_forgotten_awaits() -> None:
    show = warnings.showwarning

    def fail_or_show(message: Any, category: Any, path: str, line: int, *rest: Any) -> None:
        run = current()
        if not str(message).endswith("was never awaited"):
            show(message, category, path, line, *rest)
        # A run knows where its own asks were made, and a cancelled task has nothing to answer for.
        elif run and "Agent._ask" not in str(message) and not _is_machinery(path):
            error = EpisodeError(f'{path}:{line}: {message}; write "await" before it')
            run.loop.failure = run.loop.failure or error

    warnings.filterwarnings("always", ".* was never awaited", RuntimeWarning)
    warnings.showwarning = fail_or_show  # type: ignore[assignment]


def _is_machinery(path: str) -> bool:
    return path.startswith((os.path.dirname(asyncio.__file__), os.path.dirname(__file__)))


def _keep_from_other_threads(module: object, names: list[str], spare: object) -> None:
    """Give recorded functions a generator of their own, or they would draw from some episode's."""
    main = threading.get_ident()

    def by_thread(own: Callable[..., Any], other: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(own)
        def draw(*args: Any, **options: Any) -> Any:
            return (own if threading.get_ident() == main else other)(*args, **options)

        return draw

    for name in names:
        if hasattr(spare, name):
            setattr(module, name, by_thread(getattr(module, name), getattr(spare, name)))
