"""One agent's skills."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Literal, final

from ._bridge import Bridge
from ._session import Session, checked_id
from ._values import Consent, Example, Speaker, Taught


@final
class Skillbook:
    """One agent's skills, and what is known of their use.

    Open one for the whole program: threads and forked processes may share it. Each call sees the
    files as they are at that moment.
    """

    def __init__(
        self,
        folders: Iterable[str | os.PathLike[str]] | None = None,
        *,
        state: str | os.PathLike[str] | None = None,
        config: str | os.PathLike[str] | Literal[False] | None = None,
        settings: Mapping[str, object] | None = None,
        agent: str | None = None,
    ) -> None:
        """Reads the configuration. No skill is read, and no database opened, until needed.

        Args:
            folders: Read these in place of the default ones. A later one wins, and new skills
                are written to the last.
            state: A folder, a `postgres://` URL, or `":memory:"`. The default is the program's.
            config: A TOML file to read after the user's and the project's, or `False` to read none.
            settings: What such a file would hold, such as `{"recall": {"eagerness": "quiet"}}`.
                It wins over every file.
            agent: Act as the agent of this name, which has its own skills and carry list.
        """
        self._bridge = Bridge(
            folders=folders, state=state, config=config, settings=settings, agent=agent
        )
        self._bridge.ask("check")

    def session(
        self, id: str, *, consent: Consent | None = None, withhold_memory: bool = False
    ) -> Session:
        """The conversation that you call `id`, whether it is new or began in another process.

        Args:
            consent: Asks a person about the model's changes. Without it, they wait as proposals.
            withhold_memory: Leave the speaker's memory out, since others can read along.
        """
        return Session(self._bridge, checked_id(id), consent, withhold_memory=withhold_memory)

    def teach(self, speaker: Speaker, examples: Iterable[Example]) -> Taught:
        """Teaches recall, on the word of an owner or admin, which skills these messages need."""
        return Taught(**self._bridge.ask("teach", speaker=speaker, examples=examples))

    def embed(self) -> int:
        """Does the first run of semantic recall, and returns how many skills it embedded.

        That downloads the model, and can take minutes. Until then, recall goes by words alone.
        """
        return int(self._bridge.ask("embed"))

    def close(self) -> None:
        """Closes the database. Nothing is lost without this, and a later call opens it again."""
        self._bridge.ask("close")

    async def ateach(self, speaker: Speaker, examples: Iterable[Example]) -> Taught:
        """`teach`, for asyncio."""
        return Taught(**await self._bridge.aask("teach", speaker=speaker, examples=examples))

    async def aembed(self) -> int:
        """`embed`, for asyncio."""
        return int(await self._bridge.aask("embed"))

    async def aclose(self) -> None:
        """`close`, for asyncio."""
        await self._bridge.aask("close")

    def __enter__(self) -> Skillbook:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> Skillbook:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()
