"""What can go wrong for the program. A model's mistakes are replies instead."""


class SkillbookError(Exception):
    """Something could not be done at all. The message names the place, cause and remedy."""

    code: str
    """A stable name for the kind of failure, such as `unknown-key` or `state-unavailable`."""

    def __init__(self, message: str, code: str = "failed") -> None:
        super().__init__(message)
        self.code = code


class ArgumentError(SkillbookError, ValueError):
    """An argument has the wrong type or value."""

    def __init__(self, message: str, code: str = "invalid-argument") -> None:
        super().__init__(message, code)
