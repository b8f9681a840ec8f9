"""The failures that reach a user as a message instead of a traceback."""


class UsageError(Exception):
    """Bad arguments or configuration. The message names the cause and the remedy; exit code 2."""


class CannotFinishError(Exception):
    """A check cannot do its job, for a reason that the message gives. It fails `integrity`."""

    def __init__(self, reason: str, remedy: str = "", path: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.remedy = remedy
        self.path = path

    @property
    def message(self) -> str:
        """All that it knows, for where no finding can carry it."""
        where = f"`{self.path}`: " if self.path else ""
        return f"{where}{self.reason}. {self.remedy}".rstrip()


class LimitError(CannotFinishError):
    """The input is past one of the limits in `limits.py`."""

    def __init__(
        self, reason: str, path: str = "", remedy: str = "Split it, or add it to `exclude`."
    ) -> None:
        super().__init__(reason, remedy, path)


class limits_of:  # noqa: N801
    """Names the file for a parser that is given only text."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, LimitError):
            error.path = error.path or self._path
