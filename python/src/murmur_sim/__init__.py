"""Murmur: experiments on groups of LLM agents.

Example:
    import murmur_sim as murmur

    sweep = murmur.run("debate.yaml", seeds=5)
    sweep.table("measures")
    sweep.report()
"""

from importlib.metadata import version

from ._default import close, open, plan, run, sweeps
from .client import Client
from .errors import (
    IncompleteError,
    InputError,
    MurmurError,
    MurmurWarning,
    NotFoundError,
    UnavailableError,
)
from .results import Event, Plan, Power, Report, Status
from .sweep import Sweep
from .transcript import Transcript

__version__ = version("murmur-sim")

__all__ = [
    "Client",
    "Event",
    "IncompleteError",
    "InputError",
    "MurmurError",
    "MurmurWarning",
    "NotFoundError",
    "Plan",
    "Power",
    "Report",
    "Status",
    "Sweep",
    "Transcript",
    "UnavailableError",
    "close",
    "open",
    "plan",
    "run",
    "sweeps",
]
