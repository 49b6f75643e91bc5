"""Murmur: experiments on groups of LLM agents.

Example:
    import murmur_sim as murmur

    async def episode(ep: murmur.Episode):
        guess = await ep.agent("ann").ask("Pick a number from 1 to 9.", reply=int)
        return {"guess": guess}

    sweep = murmur.run(episode, model="ollama/qwen2.5:7b", seeds=5)
    sweep.table("measures")
    sweep.report()
"""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING

from ._recorded import recorded
from .agent import Agent
from .episode import Episode
from .errors import (
    EpisodeError,
    IncompleteError,
    InputError,
    MurmurError,
    MurmurWarning,
    NotFoundError,
    ToolError,
    UnavailableError,
    Unreadable,
)

if TYPE_CHECKING:
    from ._default import close, open, plan, run, sweeps
    from .client import Client
    from .results import Event, Measures, Plan, Power, Report, Status, Verification
    from .sweep import Sweep
    from .transcript import Transcript
else:
    # These need pandas, which would double the time and the memory that a host takes to start.
    _LATER = {
        **dict.fromkeys(["close", "open", "plan", "run", "sweeps"], "_default"),
        **dict.fromkeys(
            ["Event", "Measures", "Plan", "Power", "Report", "Status", "Verification"], "results"
        ),
        "Client": "client",
        "Sweep": "sweep",
        "Transcript": "transcript",
    }

    def __getattr__(name: str) -> object:
        if name not in _LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_LATER[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__


__version__ = version("murmur-sim")

__all__ = [
    "Agent",
    "Client",
    "Episode",
    "EpisodeError",
    "Event",
    "IncompleteError",
    "InputError",
    "Measures",
    "MurmurError",
    "MurmurWarning",
    "NotFoundError",
    "Plan",
    "Power",
    "Report",
    "Status",
    "Sweep",
    "ToolError",
    "Transcript",
    "UnavailableError",
    "Unreadable",
    "Verification",
    "close",
    "open",
    "plan",
    "recorded",
    "run",
    "sweeps",
]
