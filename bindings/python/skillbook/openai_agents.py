"""Skills for an agent of the OpenAI Agents SDK.

agent = Agent(name="assistant", tools=function_tools(session, speaker))
config = RunConfig(call_model_input_filter=input_filter(session, speaker))
result = await Runner.run(agent, message, run_config=config)
"""

from collections.abc import Awaitable, Callable
from typing import Any

from agents import FunctionTool, Tool, TResponseInputItem
from agents.run import CallModelData, ModelInputData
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
    """

    async def add_skills(call: CallModelData[Any]) -> ModelInputData:
        request = call.model_data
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
