"""Skills for an LLM agent: a lean prompt, the few skills that fit each message, and tools.

    book = skillbook.Skillbook(folders=[".agents/skills"])
    session = book.session("chat-42")
    speaker = skillbook.Speaker("u1", "owner")

    session.prompt().text                                    # once
    session.turn(speaker, message).context                   # for each message
    session.call(speaker, "load_skill", {"name": "deploy"})  # for each tool call

Each method blocks, without the GIL. Its twin with an `a` in front, such as `aturn`, is for asyncio.
The modules `langchain`, `pydantic_ai` and `openai_agents` do all this inside those frameworks.
"""

from ._book import Skillbook
from ._errors import ArgumentError, SkillbookError
from ._session import Session
from ._values import (
    Consent,
    Decision,
    Example,
    Feedback,
    Prepared,
    Problem,
    Prompt,
    Question,
    Rated,
    Reject,
    Reply,
    Role,
    Speaker,
    Taught,
    Thumb,
    ToolFormat,
    Turn,
)

__all__ = [
    "ArgumentError",
    "Consent",
    "Decision",
    "Example",
    "Feedback",
    "Prepared",
    "Problem",
    "Prompt",
    "Question",
    "Rated",
    "Reject",
    "Reply",
    "Role",
    "Session",
    "Skillbook",
    "SkillbookError",
    "Speaker",
    "Taught",
    "Thumb",
    "ToolFormat",
    "Turn",
]
