"""How a script's or a notebook's function gets to the hosts that its own process starts."""

from __future__ import annotations

import base64
import contextlib
import dataclasses
import functools
import importlib
import io
import linecache
import marshal
import os
import pickle
import sys
import types
from typing import Any

from cloudpickle.cloudpickle import Pickler

from ..errors import EpisodeError
from . import source
from .code import GENERATORS, Code
from .values import Json

_DISPATCHING = functools.singledispatch(print).__code__  # type: ignore[attr-defined]
_SINGLETONS = {
    id(dataclasses.MISSING): ("dataclasses", "MISSING"),
    id(os.environ): ("os", "environ"),
    id(GENERATORS["numpy.random"]): ("numpy.random.mtrand", "_rand"),
}


def _cached(function: Any, options: Json) -> Any:
    return functools.lru_cache(**options)(function)


def _is_dispatching(value: object) -> bool:
    return isinstance(value, types.FunctionType) and value.__code__ is _DISPATCHING


def _register(dispatching: Any, handlers: dict[type, Any]) -> None:
    for kind, handler in handlers.items():
        dispatching.register(kind, handler)


def _annotated_in_text(function: Any) -> Any:
    """Copy a function whose annotations name what only a type checker imports, as 3.14 allows."""
    annotationlib = importlib.import_module("annotationlib")
    copy = types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    for name in ("name", "qualname", "module", "doc", "defaults", "kwdefaults", "dict"):
        setattr(copy, f"__{name}__", getattr(function, f"__{name}__"))

    copy.__annotations__ = annotationlib.call_annotate_function(
        function.__annotate__, annotationlib.Format.STRING
    )
    return copy


class _Packer(Pickler):
    def reducer_override(self, value: Any) -> Any:
        if _is_dispatching(value) and value.__module__ == "__main__":
            handlers = dict(value.registry)
            return functools.singledispatch, (value.__wrapped__,), handlers, None, None, _register
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if type(value).__name__ == "TypeAliasType" and value.__module__ == "__main__":
            return type(value), (value.__name__, value.__value__)
        try:
            return super().reducer_override(value)  # type: ignore[no-untyped-call]
        except NameError:
            return super().reducer_override(_annotated_in_text(value))  # type: ignore[no-untyped-call]

    def persistent_id(self, value: Any) -> object:
        """Take over what a copy would spoil."""
        # With the name of its file, by which its source is found.
        if isinstance(value, types.CodeType):
            return ("code", marshal.dumps(value))
        # The order in which this process holds a set would show in the host's.
        if type(value) in (set, frozenset):
            return ("set", type(value), sorted(value, key=repr))
        if id(value) in _SINGLETONS:
            return ("name", *_SINGLETONS[id(value)])

        if isinstance(value, types.MethodType | types.BuiltinMethodType):
            for module, generator in GENERATORS.items():
                if value.__self__ is generator:
                    return ("name", module, value.__name__)
        return None


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, key: Any) -> object:
        match key:
            case ("code", data):
                return marshal.loads(data)
            case ("set", kind, members):
                return kind(members)
            case (_, module, name):
                return getattr(importlib.import_module(module), name)
        raise pickle.UnpicklingError(key)


def _pickled(value: object) -> bytes:
    _Packer(file := io.BytesIO()).dump(value)  # type: ignore[no-untyped-call]
    return file.getvalue()


def pack(function: Any) -> Json:
    """Raise an EpisodeError if a host cannot be given what this process has."""
    linecache.checkcache()
    code = Code(function)

    # A host reads modules itself, so that their lines are those of the code that it runs.
    main = sys.modules["__main__"]
    files = {getattr(it, "__file__", None) for it in list(sys.modules.values()) if it is not main}
    inner = getattr(function, "func", function)
    paths = [path for path in list(linecache.cache) if source.is_own(path)]
    paths = [path for path in paths if path not in files or path == inner.__code__.co_filename]

    scope, annotated = inner.__globals__, {}
    for name in {name for path in paths for name in source.annotated_names(source.parsed(path))}:
        with contextlib.suppress(Exception):
            _pickled(scope[name])
            annotated[name] = scope[name]

    try:
        whole = _pickled((function, annotated))
    except Exception as error:
        raise EpisodeError(
            f"{code.name} uses a global that cannot be copied to another process ({error}). "
            "Make that object inside a function marked @murmur.recorded, or in a module of its own"
        ) from None

    # A function of a module is only named, and a host loads that module's file.
    is_copied = inner.__module__ == "__main__" or "<" in inner.__qualname__
    return {
        "pickle": base64.b64encode(whole).decode(),
        "lines": {it: linecache.getlines(it) for it in paths if is_copied or it not in files},
        "path": sys.path,
        "python": sys.executable,
        "values": code.module_values(),
    }


def unpack(packed: Json) -> Any:
    sys.path[:] = packed["path"]
    for path, lines in packed["lines"].items():
        linecache.cache[path] = (0, None, lines, path)

    function, annotated = _Unpacker(io.BytesIO(base64.b64decode(packed["pickle"]))).load()
    for scope in (getattr(function, "func", function).__globals__, vars(sys.modules["__main__"])):
        scope.update({name: value for name, value in annotated.items() if name not in scope})

    own = Code(function).module_values()
    for name, digest in packed["values"].items():
        if own.get(name, digest) != digest:
            raise EpisodeError(
                f"{name} is not what its module gives it when a host imports that. If the file was "
                "edited, load it again. If the value was set from outside, make it a parameter, "
                "and if it is made from a set, sort that"
            )
    return function
