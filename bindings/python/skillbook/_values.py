"""What goes in and comes out. A result's attributes are the keys of the program's `--json`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

Role: TypeAlias = Literal["owner", "admin", "member"]
Thumb: TypeAlias = Literal["up", "down"]
ToolFormat: TypeAlias = Literal["openai", "anthropic", "gemini", "mcp"]


@dataclass(frozen=True, slots=True)
class Speaker:
    """The author of a message. It comes from your program, never from the model."""

    id: str
    """Your stable name for the person. Their memory is kept under it."""
    role: Role
    """An owner or admin may change the library, and a member may only use it."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """The skills' part of the system prompt."""

    text: str
    tokens: int
    """An estimate of its length."""
    omitted: list[str]
    """The skills that it does not name, for want of room. Recall still finds them."""
    name_only: list[str]
    """The skills that it names without a summary."""
    always_on: list[str]
    """The always-on skills whose bodies it holds."""
    demoted: list[str]
    """The always-on skills whose bodies did not fit."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that was worked around, such as a folder that could not be read."""

    code: str
    severity: Literal["warning", "error"]
    path: str
    line: int | None
    message: str
    """The cause."""
    help: str
    """The remedy."""
    text: str
    """The place, the cause and the remedy, on one line that is safe to print."""


@dataclass(frozen=True, slots=True)
class Turn:
    """What to add to one message."""

    context: str
    """Put it before the message, and keep it in the history. It is often empty."""
    skills: list[str]
    """The skills in it, whole or as pointers."""
    memory: str
    """What is known of the speaker. Send it with this message, and do not keep it."""
    problems: list[Problem]


@dataclass(frozen=True, slots=True)
class Prepared:
    """What to add to the messages of one request to the model."""

    additions: list[str]
    """For each message, the text to put before it in this request. Most are empty."""
    skills: list[str]
    """The skills that were recalled just now, for new messages."""
    problems: list[Problem]


@dataclass(frozen=True, slots=True)
class Question:
    """A change that needs a person's yes. Its texts are safe to print."""

    proposal: int
    """The number of the proposal that it waits as, for `Session.answer`."""
    agent: str | None
    """The agent that asks, unless it is the default one."""
    summary: str
    """What the change does, such as `create deploy`."""
    reason: str
    warnings: list[str]
    """What in it calls for a close look."""
    diff: str
    """The exact change and its place, as a unified diff."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A tool's answer to the model."""

    ok: bool
    content: str
    """Send it as the tool's result, also when `ok` is false: it tells the model how to recover."""
    proposal: int | None
    """The number of the proposal that the change waits as, if nobody has consented yet."""
    question: Question | None
    """What to ask a person about that proposal."""


@dataclass(frozen=True, slots=True)
class Reject:
    """A no, with a reason that goes back to the model."""

    reason: str


Decision: TypeAlias = bool | Reject | None
"""`True` applies a change, `False` or a `Reject` refuses it, and `None` leaves it waiting."""

Consent: TypeAlias = Callable[[Question], Decision | Awaitable[Decision]]
"""Asks a person about a change."""


@dataclass(frozen=True, slots=True)
class Feedback:
    """The record of a thumb."""

    id: int
    kind: Thumb
    session: str
    text: str
    """Its note, redacted."""
    skills: list[str]
    """The skills that were in play."""


@dataclass(frozen=True, slots=True)
class Rated:
    """What came of a thumb."""

    feedback: list[Feedback]
    context: str
    """For the model. After a thumbs down, send it as the next message."""


class Example(TypedDict):
    """A message, and all the skills that it needs. That may be none."""

    text: str
    skills: Sequence[str]


@dataclass(frozen=True, slots=True)
class Taught:
    """What came of teaching."""

    learned: int
    skipped: int
    """How many examples had no text, or no known skill."""
    dropped: int
    """How many of the oldest lessons went to make room."""
    unknown: list[str]
    """The names that are no skill's."""
