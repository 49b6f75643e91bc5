"""Functions that reach the outside world, whose results are stored."""

from __future__ import annotations

import asyncio
import concurrent.futures
import functools
import inspect
import json
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any, ParamSpec, TypeVar, overload

import pydantic_core

from ._host.code import holds_recorded
from ._host.run import current
from ._host.values import Json, json_of, text_of
from .errors import EpisodeError, ToolError

P = ParamSpec("P")
T = TypeVar("T")


@overload
def recorded(function: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]: ...
@overload
def recorded(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]: ...
def recorded(function: Callable[P, Any]) -> Callable[P, Coroutine[Any, Any, Any]]:
    """Mark a function, sync or async, that reaches the outside world or is dear.

    An episode awaits it, or gives it as a tool. It runs outside the episode's loop, and its result
    is stored as JSON, which is also the form in which the episode gets it. Once that is stored, the
    function is never run for it again. A `ToolError` is stored too, and any other error fails the
    episode.
    """

    @functools.wraps(function)
    async def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        return await _call(function, functools.partial(function, *args, **kwargs))

    vars(call)["__murmur_recorded__"] = call
    return call


async def _call(function: Callable[..., Any], bound: functools.partial[Any]) -> Any:
    run = current()
    if not run:
        return await _outcome(bound)

    name = function.__name__
    given = inspect.signature(function).bind(*bound.args, **bound.keywords).arguments
    if any(isinstance(it, Iterator) for it in [*bound.args, *bound.keywords.values()]):
        raise EpisodeError(f"{name} is given an iterator; give it a list")
    given = {key: _label(it) if holds_recorded(it) else it for key, it in given.items()}
    written = pydantic_core.to_json(
        given, fallback=_label, inf_nan_mode="null", bytes_mode="base64"
    )
    request = {
        "kind": "recorded",
        "function": name,
        "code": run.code.key_of(bound) + run.history.hexdigest(),
        "arguments": run.code.without_secrets(written.decode()),
    }

    async def perform() -> Json:
        what, before = f"the result of {name}", run.code.key_of(bound)
        try:
            outcome = {"result": text_of(json_of(await _outcome(bound), what), what)}
        except ToolError as error:
            outcome = {"refusal": text_of(str(error), what)}

        if run.code.key_of(bound) != before:
            raise EpisodeError(
                f"{name} changes an object that the episode made, which would be lost when the "
                "episode is played again. Return that state, or keep the object in a global"
            )
        return outcome

    answer = await run.wait(request, [name, run.round, run.count("recorded", name)], perform)
    if "refusal" in answer:
        raise ToolError(answer["refusal"])
    return json.loads(answer["result"])


async def _outcome(bound: functools.partial[Any]) -> Any:
    if inspect.iscoroutinefunction(bound):
        return await bound()

    # A thread of its own, since one that hangs would be lost to a pool for good.
    done: concurrent.futures.Future[Any] = concurrent.futures.Future()
    done.set_running_or_notify_cancel()

    def work() -> None:
        try:
            done.set_result(bound())
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    result = await asyncio.wrap_future(done)
    return await result if inspect.isawaitable(result) else result


def _label(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    return getattr(value, "__murmur_label__", f"<{type(value).__name__}>")
