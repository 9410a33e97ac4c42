"""Carries requests to the native module as JSON, and keeps it safe across a fork."""

import asyncio
import atexit
import json
import logging
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._errors import ArgumentError, SkillbookError
from ._values import Problem, Reject, Speaker

_log = logging.getLogger("skillbook")


class Bridge:
    """One library on the native side."""

    def __init__(self, **options: object) -> None:
        self._book = _native.Book(_encode(options))
        self._logged: set[str] = set()

    def ask(self, request: str, /, **arguments: object) -> Any:
        return _result(_process.runtime().ask(self._book, _encode({request: arguments})))

    async def aask(self, request: str, /, **arguments: object) -> Any:
        if _process.is_exiting:
            return self.ask(request, **arguments)
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[str] = loop.create_future()

        def deliver(text: str | None) -> None:
            loop.call_soon_threadsafe(_settle, answer, text)

        _process.runtime().start(self._book, _encode({request: arguments}), deliver)
        return _result(await answer)

    def problems(self, result: dict[str, Any]) -> list[Problem]:
        """Takes a result's problems out, and logs those that are new."""
        problems = [Problem(**problem) for problem in result.pop("problems")]
        for problem in problems:
            if problem.text not in self._logged:
                self._logged.add(problem.text)
                _log.warning("%s", problem.text)
        return problems


def _settle(answer: asyncio.Future[str], text: str | None) -> None:
    if answer.cancelled():
        return
    if text is None:
        answer.set_exception(RuntimeError("Skillbook panicked; see standard error"))
    else:
        answer.set_result(text)


def _result(text: str) -> Any:
    answer = json.loads(text)
    if "result" in answer:
        return answer["result"]
    failure = answer["failure"]
    kind = ArgumentError if failure["code"] == "invalid-argument" else SkillbookError
    raise kind(failure["message"], failure["code"])


def _plain(value: object) -> object:
    if isinstance(value, Speaker):
        return {"id": value.id, "role": value.role}
    if isinstance(value, Reject):
        return {"reject": value.reason}
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise ArgumentError(f"expected text, a list or a mapping, but got a {type(value).__name__}")


_encoder = json.JSONEncoder(ensure_ascii=False, default=_plain)


def _encode(value: object) -> bytes:
    # A message that was cut inside an emoji ends in half a character, which UTF-8 cannot hold.
    return _encoder.encode(value).encode(errors="replace")


class _Process:
    """Gives each process a runtime of its own."""

    def __init__(self) -> None:
        self._runtimes: dict[int, _native.Runtime] = {}
        self.is_exiting = False

    def runtime(self) -> _native.Runtime:
        # By the id, since some servers fork without running Python's hooks.
        id = os.getpid()
        return self._runtimes.get(id) or self._runtimes.setdefault(id, _native.Runtime())

    def before_exit(self) -> None:
        self.is_exiting = True
        self.runtime().end_deliveries()

    def before_fork(self) -> None:
        self.runtime().pause()

    def after_fork_in_parent(self) -> None:
        self.runtime().resume()

    def after_fork_in_child(self) -> None:
        self._runtimes.clear()


_process = _Process()
atexit.register(_process.before_exit)

if sys.platform != "win32":
    os.register_at_fork(
        before=_process.before_fork,
        after_in_parent=_process.after_fork_in_parent,
        after_in_child=_process.after_fork_in_child,
    )
