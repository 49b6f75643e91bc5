"""One episode, as a notebook shows it."""

from __future__ import annotations

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .results import Result, inert

_STYLE = """<style>
.murmur-transcript { max-height: 42em; overflow: auto; text-align: left }
.murmur-transcript summary { font-weight: bold; margin-top: .8em; cursor: pointer }
.murmur-transcript pre { font: inherit; white-space: pre-wrap; word-break: normal; margin: 0;
  padding: 0; background: none }
.murmur-transcript .block { margin: .5em 0; padding-left: .7em; border-left: 3px solid #8884 }
.murmur-transcript .speaker { font-weight: bold }
.murmur-transcript .aside { opacity: .7 }
</style>"""


@dataclass(frozen=True, repr=False)
class Transcript(Result):
    """An episode, round by round. `labels` has its cell's value on each axis."""

    episode: str
    status: str
    seed: int
    item: str | None
    labels: dict[str, str | float | bool | None]
    scenes: list[dict[str, Any]]
    calls: list[dict[str, Any]]

    def _repr_html_(self) -> str:
        failure = self.details["failure"]
        parts = [
            _line(f"Episode {self.episode}: {self.status}", "speaker"),
            _line(_pairs({**self.labels, "item": self.item, "seed": self.seed}), "aside"),
            _line(failure and f"Failed: {failure['cause']}\n{failure['cure']}"),
            _line(failure and failure.get("traceback"), "aside"),
            *map(_scene, self.scenes),
        ]
        return f'{_STYLE}<div class="murmur-transcript">{"".join(parts)}</div>'


def _line(text: str | None, style: str = "") -> str:
    """Escape text. It goes in `pre`, where a notebook does not take $ for mathematics."""
    return f'<pre class="{style}">{html.escape(inert(text))}</pre>' if text else ""


def _pairs(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in values.items() if value is not None)


def _scene(scene: dict[str, Any]) -> str:
    blocks = "".join(f'<div class="block">{_block(block)}</div>' for block in scene["blocks"])
    return f"<details open><summary>{html.escape(scene['title'])}</summary>{blocks}</details>"


def _block(block: dict[str, Any]) -> str:
    match block["kind"]:
        case "speech":
            speaker = " ".join([block["speaker"], *(f"[{tag['text']}]" for tag in block["tags"])])
            asked = _line(block.get("asked"), "aside")
            return _line(speaker, "speaker") + asked + _line(block["text"])
        case "tool":
            call = f"{block['speaker']} calls {block['tool']}({block['arguments']})"
            result = f"Error: {block['result']}" if block["failed"] else block["result"]
            return _line(call, "speaker") + _line(result, "aside")
        case "figures":
            return _line(_pairs(block["values"]))
        case "network":
            return "".join(_line(_move(node)) for node in block["nodes"])
        case _:
            return _line(block.get("label"), "aside") + _line(block.get("text"))


def _move(node: dict[str, Any]) -> str:
    invalid = "" if node["valid"] else " (invalid reply)"
    forced = " (forced reply)" if node.get("forced") else ""
    return (
        f"Agent {node['agent']}: {node['action']}{invalid}{forced}, "
        f"payoff {node['payoff']:g}, observed {node['observed']}"
    )
