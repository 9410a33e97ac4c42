"""One conversation."""

import asyncio
import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from ._bridge import Bridge
from ._errors import ArgumentError
from ._values import (
    Consent,
    Decision,
    Feedback,
    Prepared,
    Prompt,
    Question,
    Rated,
    Reply,
    Speaker,
    Thumb,
    ToolFormat,
    Turn,
)


class Session:
    """One conversation, from `Skillbook.session`. It costs nothing to make.

    Call `prompt` once and `turn` for each message. Offer the model the `tools`, and pass its calls
    to `call`.
    """

    def __init__(
        self,
        bridge: Bridge,
        id: str,
        consent: Consent | None,
        *,
        withhold_memory: bool,
        is_from_model: bool = False,
    ) -> None:
        self._bridge = bridge
        self._id = id
        self._consent = consent
        self._options = {"withhold_memory": withhold_memory, "is_from_model": is_from_model}

    @property
    def id(self) -> str:
        """Your name for the conversation."""
        return self._id

    def subagent(self, id: str) -> "Session":
        """The conversation of a subagent that this one starts. Give each task an id of its own.

        A model writes its messages. So they teach nothing, get no memory, and cannot call a skill
        that only a person may call.
        """
        return Session(
            self._bridge,
            f"{self._id}/{checked_id(id)}",
            self._consent,
            withhold_memory=True,
            is_from_model=True,
        )

    def prompt(self, speaker: Speaker | None = None) -> Prompt:
        """The system prompt. Every call gives the same text, so that providers can cache it.

        Name the speaker if they have the conversation to themselves: a member's prompt does not
        mention the writing tools.
        """
        return Prompt(**self._ask("prompt", speaker=speaker))

    def turn(self, speaker: Speaker, message: str) -> Turn:
        """Recalls the skills that fit the message, and are new to this conversation."""
        turn = self._ask("turn", speaker=speaker, message=message, options=self._options)
        problems = self._bridge.problems(turn)
        return Turn(**turn, problems=problems)

    def prepare(self, speaker: Speaker, messages: Iterable[str | None]) -> Prepared:
        """Takes the place of `turn` and `compacted` where the history is not yours to change.

        Call it before every request to the model, with the text of each message that the user
        wrote, and `None` for each of the others. A message gets one turn, and then the same
        context in every request.
        """
        prepared = self._ask("prepare", speaker=speaker, messages=messages, options=self._options)
        problems = self._bridge.problems(prepared)
        return Prepared(**prepared, problems=problems)

    def tools(self, speaker: Speaker, format: ToolFormat = "openai") -> list[Any]:
        """The tools that the speaker may call, each a `dict` as that provider's client takes it."""
        return list(self._ask("tools", speaker=speaker, format=format))

    def call(
        self, speaker: Speaker, name: str, arguments: Mapping[str, object] | str | None = None
    ) -> Reply:
        """Runs one of the model's calls, whose arguments may still be JSON text.

        The model's mistakes come back as a reply that is not `ok`. If the consent callback raises,
        so does this, and the change waits as a proposal.
        """
        reply = _reply(self._ask("call", speaker=speaker, name=name, arguments=arguments))
        if self._consent is None or reply.proposal is None or reply.question is None:
            return reply
        decision = self._consent(reply.question)
        if inspect.isawaitable(decision):
            if inspect.iscoroutine(decision):
                decision.close()
            raise ArgumentError("the consent callback is async; use `acall`, or a plain function")
        return self.answer(speaker, reply.proposal, decision)

    def answer(self, speaker: Speaker, proposal: int, decision: Decision) -> Reply:
        """Gives a person's answer to a proposal, for a program that asks after the call."""
        return _reply(self._ask("answer", speaker=speaker, proposal=proposal, decision=decision))

    def compacted(self) -> None:
        """Notes that you shortened or cleared the history, so skills may be given again."""
        self._ask("compacted")

    def answered(self, answer: str) -> None:
        """Notes what the agent answered, so that feedback on it shows what went wrong."""
        self._ask("answered", answer=answer)

    def rate(self, speaker: Speaker, thumb: Thumb, note: str = "") -> Rated:
        """Records a thumb on the latest answer."""
        return _rated(self._ask("rate", speaker=speaker, thumb=thumb, note=note))

    async def aprompt(self, speaker: Speaker | None = None) -> Prompt:
        """`prompt`, for asyncio."""
        return Prompt(**await self._aask("prompt", speaker=speaker))

    async def aturn(self, speaker: Speaker, message: str) -> Turn:
        """`turn`, for asyncio."""
        turn = await self._aask("turn", speaker=speaker, message=message, options=self._options)
        problems = self._bridge.problems(turn)
        return Turn(**turn, problems=problems)

    async def aprepare(self, speaker: Speaker, messages: Iterable[str | None]) -> Prepared:
        """`prepare`, for asyncio."""
        prepared = await self._aask(
            "prepare", speaker=speaker, messages=messages, options=self._options
        )
        problems = self._bridge.problems(prepared)
        return Prepared(**prepared, problems=problems)

    async def atools(self, speaker: Speaker, format: ToolFormat = "openai") -> list[Any]:
        """`tools`, for asyncio."""
        return list(await self._aask("tools", speaker=speaker, format=format))

    async def acall(
        self, speaker: Speaker, name: str, arguments: Mapping[str, object] | str | None = None
    ) -> Reply:
        """`call`, for asyncio. The consent callback may be async. A plain one runs on a thread."""
        reply = _reply(await self._aask("call", speaker=speaker, name=name, arguments=arguments))
        if self._consent is None or reply.proposal is None or reply.question is None:
            return reply
        decision = await asyncio.to_thread(self._consent, reply.question)
        if inspect.isawaitable(decision):
            decision = await decision
        return await self.aanswer(speaker, reply.proposal, decision)

    async def aanswer(self, speaker: Speaker, proposal: int, decision: Decision) -> Reply:
        """`answer`, for asyncio."""
        reply = await self._aask("answer", speaker=speaker, proposal=proposal, decision=decision)
        return _reply(reply)

    async def acompacted(self) -> None:
        """`compacted`, for asyncio."""
        await self._aask("compacted")

    async def aanswered(self, answer: str) -> None:
        """`answered`, for asyncio."""
        await self._aask("answered", answer=answer)

    async def arate(self, speaker: Speaker, thumb: Thumb, note: str = "") -> Rated:
        """`rate`, for asyncio."""
        return _rated(await self._aask("rate", speaker=speaker, thumb=thumb, note=note))

    def __repr__(self) -> str:
        return f"Session({self._id!r})"

    def _ask(self, request: str, /, **arguments: object) -> Any:
        return self._bridge.ask(request, session=self._id, **arguments)

    async def _aask(self, request: str, /, **arguments: object) -> Any:
        return await self._bridge.aask(request, session=self._id, **arguments)


def checked_id(id: object) -> str:
    """A framework's id may be missing, and strangers must not share the session `None`."""
    if not isinstance(id, str) or not id:
        raise ArgumentError(f"a session's id must be text that is not empty, but is {id!r}")
    return id


def _reply(reply: dict[str, Any]) -> Reply:
    question = reply.pop("question")
    return Reply(**reply, question=Question(**question) if question else None)


def _rated(rated: dict[str, Any]) -> Rated:
    return Rated([Feedback(**record) for record in rated["feedback"]], rated["context"])
