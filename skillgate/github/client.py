"""PyGithub, with named failures and bounded waits.

Its own retries are off: they repeat a POST after a 502, and wait for a rate limit without bound.
"""

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from skillgate import __version__
from skillgate.github.event import Site
from skillgate.model.cached import cached_property
from skillgate.model.wording import shortened

if TYPE_CHECKING:
    from github import Github
    from github.Commit import Commit
    from github.Repository import Repository

T = TypeVar("T")

ATTEMPTS = 3
_PATIENCE_SECONDS = 65
"""All the waiting that one run does."""
_UNSTATED_LIMIT_SECONDS = 60
_OUTAGE_SECONDS = 1
_DEFAULT_LOGIN = "github-actions[bot]"


class ApiError(Exception):
    """A request did not succeed. The message completes a sentence."""


class RefusedError(ApiError):
    """Asking again would not help."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class UnavailableError(ApiError):
    """An outage or a rate limit. A write may have landed all the same."""

    def __init__(self, message: str, wait: float = _OUTAGE_SECONDS) -> None:
        super().__init__(message)
        self.wait = wait


class Client:
    def __init__(self, site: Site, token: str, sleep: Callable[[float], None] = time.sleep) -> None:
        self._site = site
        self._token = token
        self._sleep = sleep
        self._patience: float = _PATIENCE_SECONDS

    @cached_property
    def repository(self) -> "Repository":
        return self._github.get_repo(self._site.repository)

    @cached_property
    def login(self) -> str:
        """Whose token this is. REST tells only a person; GraphQL tells an App too."""
        try:
            return self.call(lambda: self._github.get_user().login)
        except RefusedError:
            pass
        try:
            name: str = self.query("query { viewer { login } }")["viewer"]["login"]
        except (ApiError, KeyError, TypeError):
            return _DEFAULT_LOGIN
        return name.removesuffix("[bot]") + "[bot]"

    def commit(self, sha: str) -> "Commit":
        """A reference to a commit, made without a request."""
        from github.Commit import Commit

        url = f"{self._site.api_url}/repos/{self._site.repository}/commits/{sha}"
        return self._github.create_from_raw_data(Commit, {"sha": sha, "url": url})

    def head_of(self, pull: int) -> str:
        return self.call(lambda: self.repository.get_pull(pull).head.sha)

    def may_write(self, login: str) -> bool:
        """Not from `author_association`: a MEMBER or a COLLABORATOR may have read access only."""
        try:
            level = self.call(lambda: self.repository.get_collaborator_permission(login))
        except RefusedError as error:
            if error.status == 404:
                return False
            raise
        return level in ("admin", "write")

    def get(self, path: str, **parameters: str | int) -> Any:
        """One page of JSON from below the repository's address, as GitHub sent it."""
        url, requester = f"/repos/{self._site.repository}/{path}", self._github.requester
        return self.call(lambda: requester.requestJsonAndCheck("GET", url, parameters)[1])

    def query(self, text: str, **variables: str | int) -> Any:
        return self.call(lambda: self._github.requester.graphql_query(text, variables)[1]["data"])

    def call(self, request: Callable[[], T]) -> T:
        """Make a request that is safe to repeat."""
        for _ in range(ATTEMPTS - 1):
            try:
                return self.once(request)
            except UnavailableError as error:
                self.wait_out(error)
        return self.once(request)

    def once(self, request: Callable[[], T]) -> T:
        from github import GithubException

        try:
            return request()
        except GithubException as error:
            raise _named(error.status, error.data, error.headers or {}) from None
        except Exception as error:
            # A broken connection, or a proxy's page in place of JSON. Its text may hold a header.
            raise UnavailableError(
                f"GitHub gave no usable answer ({type(error).__name__})"
            ) from None

    def wait_out(self, error: UnavailableError) -> None:
        """Raises the error if that would take too long."""
        if error.wait > self._patience:
            raise error
        self._patience -= error.wait
        self._sleep(error.wait)

    @cached_property
    def _github(self) -> "Github":
        from github import Auth, Github

        return Github(
            auth=Auth.Token(self._token),
            base_url=self._site.api_url,
            user_agent=f"skillgate/{__version__}",
            per_page=100,
            retry=None,
            lazy=True,
            # A run writes a handful of times, and a cancelled one has seconds left to do it in.
            seconds_between_requests=0,
            seconds_between_writes=0,
        )


def _named(status: int, data: Any, headers: Mapping[str, str]) -> ApiError:
    said = shortened(str(data.get("message", "")), 200) if isinstance(data, dict) else ""
    message = f"GitHub answered {status}" + (f" ({said})" if said else "")
    if status >= 500:
        return UnavailableError(message)
    if status in (403, 429):
        after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
        if after.isdecimal():
            return UnavailableError(message, int(after))
        if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            return UnavailableError(message, max(0, int(reset) - time.time()) + 1)
        if status == 429 or "rate limit" in said.lower():
            return UnavailableError(message, _UNSTATED_LIMIT_SECONDS)
    return RefusedError(message, status)
