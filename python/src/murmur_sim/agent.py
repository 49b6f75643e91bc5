"""An agent of an episode: a conversation with a model."""

from __future__ import annotations

import asyncio
import copy
import sys
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Mapping
from typing import Any, Final, TypeVar, overload

from ._host.forms import Form, forget_types, form_of
from ._host.run import Run
from ._host.tools import Tool, tools_of
from ._host.values import Json, json_of, jsonable, name_of, settings_of, text_of
from .errors import EpisodeError, ToolError, Unreadable

T = TypeVar("T")
U = TypeVar("U")
Tools = Iterable[Callable[..., object]]

_NONE: Final[Any] = object()
_ATTEMPTS = 2

# These enter the hashes of requests, so they cannot change.
_NO_REPLY = "(no reply)"
_YOUR_TURN = "It is your turn."
_UNREADABLE = "Your reply could not be read. "
_PLAIN = "Reply with plain text."
_BROKEN_CALL = "Your tool call could not be read, so no tool ran. Make the call again."


class Agent:
    """One participant, made by `Episode.agent`.

    Attributes:
        name: Unique in its episode.
        role: What it is in tables, beside its name.
        seat: Its number, from 0 in the order of creation.
    """

    def __init__(
        self,
        run: Run,
        seat: int,
        name: str,
        role: str,
        model: str | Mapping[str, Any] | None,
        system: str | None,
        memory: int | None,
    ) -> None:
        self.seat, self.name, self.role = seat, name, role
        self._run = run
        self._model = model
        self._opening: list[Json] = [{"role": "system", "content": system}] if system else []
        self._exchanges: deque[list[Json]] = deque(maxlen=memory)
        self._unheard: list[tuple[int | None, str]] = []
        self._busy_at: str | None = None

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def __str__(self) -> str:
        return self.name

    def __hash__(self) -> int:
        # So that a set of agents has the same order in every process.
        return self.seat

    @property
    def __murmur_label__(self) -> str:
        return self.name

    @property
    def messages(self) -> list[dict[str, Any]]:
        """A copy of what it remembers, as chat messages."""
        return copy.deepcopy(self._remembered())

    def tell(self, text: str, sender: Agent | str | None = None) -> None:
        """Let it hear this before its next prompt. A sender is named to it."""
        text = text_of(text, f"the message to {self.name}")
        seat = sender.seat if isinstance(sender, Agent) else None
        name = None if sender is None else str(sender)

        told = {"to": [self.seat], "sender": name, "agent": seat, "text": text}
        self._run.add({"type": "message.told", **told})
        self._unheard.append((seat, text if name is None else f"{name}: {text}"))

    def forget(self) -> None:
        """Empty its memory, with what it has yet to hear. Its system prompt stays."""
        self._run.add({"type": "agent.forgot", "agent": self.seat})
        self._exchanges.clear()
        self._unheard.clear()

    def say(self, value: T, name: str = "ask") -> T:
        """Make a move by rule, with no call. It remembers the move as its own."""
        name = name_of(name, "a move")
        text = value if isinstance(value, str) else json_of(value, f"the move of {self.name}")
        senders, heard = self._hear(keep=True)

        self._remember([_user("\n\n".join(heard) or _YOUR_TURN)], text_of(text, "a move"))
        self._acted(self._step(name), name, value, senders, prompt=None)
        return value

    @overload
    def ask(
        self,
        prompt: str,
        *,
        tools: Tools = (),
        most_turns: int = 8,
        otherwise: str = ...,
        keep: bool = True,
        name: str = "ask",
    ) -> Coroutine[Any, Any, str]: ...

    @overload
    def ask(
        self,
        prompt: str,
        reply: type[T],
        tools: Tools = (),
        most_turns: int = 8,
        *,
        keep: bool = True,
        name: str = "ask",
    ) -> Coroutine[Any, Any, T]: ...

    @overload
    def ask(
        self,
        prompt: str,
        reply: type[T],
        tools: Tools = (),
        most_turns: int = 8,
        *,
        otherwise: U,
        keep: bool = True,
        name: str = "ask",
    ) -> Coroutine[Any, Any, T | U]: ...

    @overload
    def ask(
        self,
        prompt: str,
        reply: object = str,
        tools: Tools = (),
        most_turns: int = 8,
        otherwise: object = ...,
        keep: bool = True,
        name: str = "ask",
    ) -> Coroutine[Any, Any, Any]: ...

    def ask(
        self,
        prompt: str,
        reply: object = str,
        tools: Tools = (),
        most_turns: int = 8,
        otherwise: object = _NONE,
        keep: bool = True,
        name: str = "ask",
    ) -> Coroutine[Any, Any, Any]:
        """Put one question to the model, and give its typed answer. Await it.

        Args:
            prompt: It follows whatever the agent was told since its last prompt.
            reply: `str` is the whole reply, with a mark at its end if it was cut. Any other type
                that pydantic can describe is asked for as JSON, and once more if it is unreadable.
            tools: Functions that the model may call before it answers.
            most_turns: How often it is offered the tools. Then it is asked without them.
            otherwise: The answer if no reply can be read. It is marked as invalid.
            keep: If false, the agent forgets the exchange, as after a private survey.
            name: The step's name in tables and forks.

        Raises:
            Unreadable: No reply could be read, and there is no `otherwise`.
        """
        if not isinstance(most_turns, int) or most_turns < 1:
            raise EpisodeError(f"most_turns must be a whole number from 1, not {most_turns!r}")

        question = _Question(
            self,
            text_of(prompt, f"the prompt for {self.name}"),
            None if reply is str else form_of(reply),
            tools_of(tools),
            name_of(name, "an ask"),
        )
        forget_types()
        caller = sys._getframe(1)
        self._run.unawaited[question] = f"{caller.f_code.co_filename}:{caller.f_lineno}"
        return self._ask(question, most_turns, otherwise, keep)

    async def _ask(
        self, question: _Question, most_turns: int, otherwise: object, keep: bool
    ) -> Any:
        where = self._run.unawaited.pop(question)
        if keep and self._busy_at:
            raise EpisodeError(
                f"{self.name} is asked while it still answers the ask at {self._busy_at}, and it "
                "has one conversation. Await one after the other, or give keep=False"
            )

        unheard = self._unheard
        senders, heard = self._hear(keep)
        self._busy_at = where if keep else self._busy_at
        try:
            value = await question.put(self._remembered(), heard, most_turns)
        except asyncio.CancelledError:
            # It will not remember this ask, so it has yet to hear what it was told.
            self._unheard[:0] = unheard if keep else []
            raise
        finally:
            self._busy_at = None if keep else self._busy_at

        text, is_valid = question.answer["text"], value is not _NONE
        if keep:
            self._remember(question.exchange, text)
        if not is_valid and otherwise is _NONE:
            raise Unreadable(self.name, text)

        value = value if is_valid else otherwise
        self._acted(
            question.step,
            question.name,
            value,
            senders,
            prompt=question.prompt,
            valid=is_valid,
            kept=keep,
            reply=text,
            call=question.answer["call"],
        )
        return value

    def _remembered(self) -> list[Json]:
        return self._opening + [message for exchange in self._exchanges for message in exchange]

    def _remember(self, exchange: list[Json], reply: str) -> None:
        self._exchanges.append([*exchange, _assistant(reply)])

    def _hear(self, keep: bool) -> tuple[list[int], list[str]]:
        unheard = self._unheard
        if keep:
            self._unheard = []
        return sorted({seat for seat, _ in unheard if seat is not None}), [it for _, it in unheard]

    def _step(self, name: str) -> str:
        count = self._run.count("step", self.seat, name)
        return name if count == 1 else f"{name}#{count}"

    def _current_model(self) -> object:
        if self._model is not None:
            return self._model
        if "model" not in self._run.params:
            raise EpisodeError(
                f'{self.name} has no model; give the sweep a parameter "model", or ep.agent a model'
            )
        self._run.read.add("model")
        return settings_of(self._run.params["model"])

    def _acted(
        self, step: str, name: str, value: object, senders: list[int], **how: object
    ) -> None:
        plain = jsonable(value, f"the answer of {self.name}")
        fields = plain if isinstance(plain, dict) and plain else {name: plain}
        self._run.add(
            {
                "type": "agent.acted",
                "agent": self.seat,
                "name": self.name,
                "role": self.role,
                "step": step,
                "observed": senders,
                "fields": [{"name": key, "value": part} for key, part in fields.items()],
                "valid": True,
                "kept": True,
                "reply": None,
                "call": None,
                **how,
            }
        )


class _Question:
    """One ask, over as many of the model's turns as its tool calls take."""

    def __init__(
        self, agent: Agent, prompt: str, form: Form | None, tools: dict[str, Tool], name: str
    ) -> None:
        self.agent, self.prompt, self.name = agent, prompt, name
        self.exchange: list[Json] = []
        """The prompt, and the turns in which tools were called, with their results."""
        self.answer: Json = {}
        self.step = name
        self._run, self._form, self._tools = agent._run, form, tools
        self._round = self._number = 0

    async def put(self, memory: list[Json], heard: list[str], most_turns: int) -> Any:
        instruction = [self._form.instruction] if self._form else []
        text = "\n\n".join(part for part in [*heard, self.prompt, *instruction] if part)
        if not text.strip():
            raise ValueError(f"{self.agent.name} would get an empty prompt")
        self.exchange.append(_user(text))

        turn = 1
        while True:
            await self._take_turn(memory + self.exchange, turn, 1, turn <= most_turns)
            if self.answer.get("calls"):
                await self._call_tools()
            elif self.answer.get("is_broken_call"):
                self._refuse_call()
            else:
                break
            turn += 1

        value = self._value()
        if value is _NONE:
            reminder = _user(_UNREADABLE + (instruction or [_PLAIN])[0])
            again = [*memory, *self.exchange, _assistant(self.answer["text"]), reminder]
            await self._take_turn(again, turn, _ATTEMPTS, False)
            value = self._value()
        return value

    async def _take_turn(self, messages: list[Json], turn: int, attempt: int, offer: bool) -> None:
        run, agent = self._run, self.agent
        # A tool that sleeps can take an ask into a later round.
        if self._round != run.round:
            self._round, self._number = run.round, run.count("ask", agent.seat)
            self.step = agent._step(self.name)

        tools = [tool.description for tool in self._tools.values()]
        request = {
            "kind": "chat",
            "agent": agent.seat,
            "purpose": self.step if turn == 1 else f"{self.step}/{turn}",
            "attempt": attempt,
            "model": agent._current_model(),
            "messages": messages,
            "schema": self._form and self._form.schema,
            "tools": tools,
            "offer": offer and bool(tools),
        }
        self.answer = await run.wait(request, [agent.name, run.round, self._number, turn])

    async def _call_tools(self) -> None:
        self.exchange.append(self.answer["message"])

        for call in self.answer["calls"]:
            name, result, error = call["name"], None, None
            # A call stands before what its tool tells and logs.
            add = self._run.keep_place()
            try:
                if name not in self._tools:
                    raise ToolError(f"there is no tool {name}; use {' or '.join(self._tools)}")
                result = await self._tools[name].call(call["arguments"])
            except ToolError as refusal:
                error = text_of(str(refusal), f"the error of the tool {name}")

            add(self._called(name, call["arguments"], result, error))
            content = f"Error: {error}" if result is None else result
            self.exchange.append(
                {"role": "tool", "content": content, "tool": {"id": call["id"], "name": name}}
            )

    def _refuse_call(self) -> None:
        """Asked for its answer instead, a model would claim what it never did."""
        text = self.answer["text"]
        self._run.add(self._called("(unreadable)", text, None, _BROKEN_CALL))
        self.exchange += [_assistant(text), _user(_BROKEN_CALL)]

    def _called(self, tool: str, arguments: str, result: str | None, error: str | None) -> Json:
        return {
            "type": "tool.called",
            "agent": self.agent.seat,
            "name": self.agent.name,
            "step": self.step,
            "tool": tool,
            "arguments": arguments,
            "result": result,
            "error": error,
            "call": self.answer["call"],
        }

    def _value(self) -> Any:
        if not self.answer["readable"]:
            return _NONE
        if not self._form:
            return self.answer["value"] or self.answer["text"]

        try:
            return self._form.read(self.answer["value"])
        except (ValueError, KeyError):
            self._run.reject(self.answer)
            return _NONE


def _user(text: str) -> Json:
    return {"role": "user", "content": text}


def _assistant(text: str) -> Json:
    # Some servers refuse an empty message.
    return {"role": "assistant", "content": text or _NO_REPLY}
