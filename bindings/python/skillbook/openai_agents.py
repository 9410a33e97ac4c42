"""Skills for an agent of the OpenAI Agents SDK.

agent = Agent(name="assistant", tools=function_tools(session, speaker))
config = RunConfig(call_model_input_filter=input_filter(session, speaker))
result = await Runner.run(agent, message, run_config=config)
"""

from collections.abc import Awaitable, Callable
from typing import Any

from agents import Agent, FunctionTool, Tool, ToolOriginType, TResponseInputItem
from agents.run import CallModelData, ModelInputData
from agents.tool import get_function_tool_origin
from agents.tool_context import ToolContext

from . import Session, Speaker

__all__ = ["function_tools", "input_filter"]


def function_tools(session: Session, speaker: Speaker) -> list[Tool]:
    """The tools that the speaker may call, for an agent's `tools`."""
    definitions = session.tools(speaker, "openai")
    return [_tool(session, speaker, definition["function"]) for definition in definitions]


def input_filter(
    session: Session, speaker: Speaker
) -> Callable[[CallModelData[Any]], Awaitable[ModelInputData]]:
    """Adds the prompt and each message's skills to every request to the model.

    Give it to `RunConfig` as `call_model_input_filter`. The run's own items are left as they are.
    So is the run of an agent that is another's tool, which inherits the `RunConfig`.
    """
    subagents: set[str] = set()

    async def add_skills(call: CallModelData[Any]) -> ModelInputData:
        request = call.model_data
        if call.agent.name in subagents:
            return request
        subagents.update(_agents_among_tools(call.agent))

        prompt = await session.aprompt(speaker)
        prepared = await session.aprepare(speaker, map(_typed_text, request.input))
        items: list[TResponseInputItem] = []
        for item, addition in zip(request.input, prepared.additions, strict=True):
            if addition:
                items.append({"role": "user", "content": addition})
            items.append(item)
        instructions = "\n\n".join(filter(None, [request.instructions, prompt.text]))
        return ModelInputData(input=items, instructions=instructions or None)

    return add_skills


def _agents_among_tools(agent: Agent[Any]) -> set[str]:
    names = set()
    for tool in agent.tools:
        origin = get_function_tool_origin(tool) if isinstance(tool, FunctionTool) else None
        if origin and origin.type is ToolOriginType.AGENT_AS_TOOL and origin.agent_name:
            names.add(origin.agent_name)
    return names


def _tool(session: Session, speaker: Speaker, function: dict[str, Any]) -> FunctionTool:
    async def call(context: ToolContext[Any], arguments: str) -> str:
        return (await session.acall(speaker, function["name"], arguments)).content

    return FunctionTool(function["name"], function["description"], function["parameters"], call)


def _typed_text(item: Any) -> str | None:
    if item.get("role") != "user":
        return None
    content = item["content"]
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part["type"] == "input_text")
