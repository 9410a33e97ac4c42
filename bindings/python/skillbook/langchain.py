"""Skills for a LangChain agent, or one of deepagents.

agent = create_agent(model, middleware=[SkillbookMiddleware(session, speaker)])
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command

from . import Prepared, Prompt, Reply, Session, Speaker

__all__ = ["SkillbookMiddleware"]

_ToolResult = ToolMessage | Command[Any]
_Message = TypeVar("_Message", bound=BaseMessage)

# Middleware marks the human messages that it writes itself: summaries, and a tool's video frames.
_MARKS_OF_MIDDLEWARE = {"lc_source", "read_file_media_result"}


class SkillbookMiddleware(AgentMiddleware[Any, Any]):
    """Adds the prompt, each message's skills and the tools to every request to the model.

    The agent's own messages are left as they are. Where one agent serves many conversations, give
    functions that take the run's `Runtime`, and return its session and its speaker. In an agent that
    another's tool runs, as in deepagents, each task gets a `Session.subagent`.
    """

    def __init__(
        self,
        session: Session | Callable[[Runtime[Any]], Session],
        speaker: Speaker | Callable[[Runtime[Any]], Speaker],
    ) -> None:
        super().__init__()
        self._session = session
        self._speaker = speaker

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        run = self._run()
        prompt = run.session.prompt(run.speaker)
        prepared = run.session.prepare(run.speaker, map(_typed_text, request.messages))
        return handler(_extended(request, prompt, prepared, run.tools()))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        run = self._run()
        prompt = await run.session.aprompt(run.speaker)
        prepared = await run.session.aprepare(run.speaker, map(_typed_text, request.messages))
        return await handler(_extended(request, prompt, prepared, await run.atools()))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolResult]
    ) -> _ToolResult:
        if request.tool is None:
            request = _with_tool(request, self._run().tools())
        return handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolResult]]
    ) -> _ToolResult:
        if request.tool is None:
            request = _with_tool(request, await self._run().atools())
        return await handler(request)

    def _run(self) -> "_Run":
        session = self._session(get_runtime()) if callable(self._session) else self._session
        speaker = self._speaker(get_runtime()) if callable(self._speaker) else self._speaker
        task = _subagents_task()
        return _Run(session.subagent(task) if task else session, speaker)


@dataclass(frozen=True)
class _Run:
    """Tools depend on the speaker, so they are made for each run and not with the agent."""

    session: Session
    speaker: Speaker

    def tools(self) -> list[BaseTool]:
        return list(map(self._tool, self.session.tools(self.speaker, "anthropic")))

    async def atools(self) -> list[BaseTool]:
        return list(map(self._tool, await self.session.atools(self.speaker, "anthropic")))

    def _tool(self, definition: dict[str, Any]) -> BaseTool:
        name = definition["name"]

        def call(**arguments: object) -> str:
            return _content(self.session.call(self.speaker, name, arguments))

        async def acall(**arguments: object) -> str:
            return _content(await self.session.acall(self.speaker, name, arguments))

        return StructuredTool(
            name=name,
            description=definition["description"],
            args_schema=definition["input_schema"],
            func=call,
            coroutine=acall,
            handle_tool_error=True,
        )


def _subagents_task() -> str | None:
    """An id that is the same in all of one task's steps, if another agent's tool runs this one."""
    run = get_config().get("configurable", {})
    # Each part is `node:id`. The last is the step's own, and those before it started this run.
    *callers, _ = str(run.get("checkpoint_ns", "")).split("|")
    is_in_tool = any(caller.startswith("tools:") for caller in callers)
    if is_in_tool or run.get("ls_agent_type") == "subagent":
        return "|".join(callers)
    return None


def _content(reply: Reply) -> str:
    if not reply.ok:
        raise ToolException(reply.content)
    return reply.content


def _with_tool(request: ToolCallRequest, tools: list[BaseTool]) -> ToolCallRequest:
    for tool in tools:
        if tool.name == request.tool_call["name"]:
            return request.override(tool=tool)
    return request


def _typed_text(message: BaseMessage) -> str | None:
    is_of_middleware = not _MARKS_OF_MIDDLEWARE.isdisjoint(message.additional_kwargs)
    if isinstance(message, HumanMessage) and not is_of_middleware:
        return message.text
    return None


def _extended(
    request: ModelRequest[Any], prompt: Prompt, prepared: Prepared, tools: list[BaseTool]
) -> ModelRequest[Any]:
    messages = []
    for message, addition in zip(request.messages, prepared.additions, strict=True):
        messages.append(_joined(message, before=addition))
    system = request.system_message
    if prompt.text:
        system = _joined(system, after=prompt.text) if system else SystemMessage(prompt.text)
    # Where names clash, the agent's own tool is the one that would run.
    taken = {tool.name for tool in request.tools if isinstance(tool, BaseTool)}
    offered = [tool for tool in tools if tool.name not in taken]
    if request.response_format is not None:
        offered = list(map(_with_nullable_options, offered))
    return request.override(
        messages=messages, system_message=system, tools=[*request.tools, *offered]
    )


def _with_nullable_options(tool: BaseTool) -> BaseTool:
    """For structured output LangChain makes every argument required. Null then leaves one out."""
    schema = tool.args_schema
    if not isinstance(schema, dict):
        return tool
    properties = {}
    for name, kind in schema["properties"].items():
        is_required = name in schema.get("required", [])
        properties[name] = kind if is_required else {"anyOf": [kind, {"type": "null"}]}
    return tool.model_copy(update={"args_schema": schema | {"properties": properties}})


def _joined(message: _Message, before: str = "", after: str = "") -> _Message:
    """A copy of the message, with these texts around its content."""
    if not before and not after:
        return message
    if isinstance(message.content, str):
        paragraphs = [before.rstrip(), message.content, after]
        return message.model_copy(update={"content": "\n\n".join(filter(None, paragraphs))})
    blocks = [*_blocks(before), *message.content, *_blocks(after)]
    return message.model_copy(update={"content": blocks})


def _blocks(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}] if text else []
