"""Skills for a pydantic-ai agent.

agent = Agent(model, capabilities=[SkillbookCapability(session, speaker)])
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic_ai import FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    TextContent,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext

from . import Session, Speaker

__all__ = ["SkillbookCapability"]


@dataclass
class SkillbookCapability(AbstractCapability[Any]):
    """Adds the prompt, each message's skills and the tools to every request to the model.

    The message history is left as it is. Where one agent serves many conversations, give functions
    that take the `RunContext`, and return its session and its speaker.
    """

    session: Session | Callable[[RunContext[Any]], Session]
    speaker: Speaker | Callable[[RunContext[Any]], Speaker]

    @classmethod
    def get_serialization_name(cls) -> None:
        """A session cannot be written in an agent's spec."""

    def get_instructions(self) -> Callable[[RunContext[Any]], Awaitable[str]]:
        return self._prompt

    def get_toolset(self) -> Callable[[RunContext[Any]], Awaitable[FunctionToolset[Any]]]:
        return self._toolset

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        session, speaker = self._run(ctx)
        output_tools = {tool.name for tool in request_context.model_request_parameters.output_tools}
        texts = []
        for message in request_context.messages:
            texts += _typed_texts(message, ctx.prompt, output_tools)
        additions = iter((await session.aprepare(speaker, texts)).additions)

        messages = []
        for message in request_context.messages:
            parts = [_with_addition(part, next(additions)) for part in message.parts]
            if isinstance(message, ModelRequest):
                message = replace(message, parts=parts)
            messages.append(message)
        return replace(request_context, messages=messages)

    async def _prompt(self, ctx: RunContext[Any]) -> str:
        session, speaker = self._run(ctx)
        return (await session.aprompt(speaker)).text

    async def _toolset(self, ctx: RunContext[Any]) -> FunctionToolset[Any]:
        session, speaker = self._run(ctx)
        definitions = await session.atools(speaker, "anthropic")
        return FunctionToolset([_tool(session, speaker, definition) for definition in definitions])

    def _run(self, ctx: RunContext[Any]) -> tuple[Session, Speaker]:
        session = self.session(ctx) if callable(self.session) else self.session
        speaker = self.speaker(ctx) if callable(self.speaker) else self.speaker
        return session, speaker


def _tool(session: Session, speaker: Speaker, definition: dict[str, Any]) -> Tool[Any]:
    async def call(**arguments: object) -> str:
        reply = await session.acall(speaker, definition["name"], arguments)
        if not reply.ok:
            raise ToolFailed(reply.content)
        return reply.content

    return Tool.from_schema(
        call, definition["name"], definition["description"], definition["input_schema"]
    )


def _typed_texts(message: ModelMessage, prompt: object, output_tools: set[str]) -> list[str | None]:
    """For each part of the message, its text if the user wrote it."""
    if not isinstance(message, ModelRequest):
        return [None] * len(message.parts)
    # A tool can return content as a user's part, which nothing else tells from a real one.
    returns = [part for part in message.parts if isinstance(part, ToolReturnPart)]
    may_be_of_tool = any(part.tool_name not in output_tools for part in returns)
    texts: list[str | None] = []
    for part in message.parts:
        if isinstance(part, UserPromptPart) and (not may_be_of_tool or part.content == prompt):
            texts.append(_text(part))
        else:
            texts.append(None)
    return texts


def _text(part: UserPromptPart) -> str:
    if isinstance(part.content, str):
        return part.content
    items = [item.content if isinstance(item, TextContent) else item for item in part.content]
    return "\n".join(item for item in items if isinstance(item, str))


def _with_addition(part: Any, addition: str) -> Any:
    if not addition:
        return part
    if isinstance(part.content, str):
        return replace(part, content=f"{addition.rstrip()}\n\n{part.content}")
    return replace(part, content=[addition, *part.content])
