"""All that a page can get. The browser has no network: its requests are answered from here."""

import mimetypes
import os
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from skillgate.model.frozen import field, frozen
from skillgate.model.regex import regex
from skillgate.tiers.visual.capture.limits import MAX_RESPONSE_BYTES, RefusedError

ORIGIN = "http://page.localhost"
"""Where a folder is served. Browsers treat the name as secure, so every web API is there."""

_FETCH_SECONDS = 15
_MAX_REDIRECTS = 5
_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_RANGE = regex(r"bytes=([0-9]{1,12})-([0-9]{0,12})")
_NOT_PASSED_ON = ("host", "accept-encoding", "connection", "content-length", "transfer-encoding")
# Python's own table: the machine's differs from one machine to the next.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".xhtml": "application/xhtml+xml",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}
_TOO_LARGE = f"it is larger than {MAX_RESPONSE_BYTES // 2**20} MB"


class BlockedError(Exception):
    """We did not let a request through. The message says why."""


class OutsideError(BlockedError):
    """It asks for a file that is not the page's own, which no setting would allow."""


@frozen
class Answer:
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    url: str = ""
    """Where redirects led."""


class Site:
    def __init__(self, url: str, root: Path | None, allowed_hosts: tuple[str, ...]) -> None:
        """With no `root`, `url` is a server of the user's own."""
        self.url = url
        self._root = root
        self._own = _place(url)
        self._allowed = tuple(host.lower() for host in allowed_hosts)
        self._fetched: dict[tuple[str, str], Answer] = {}

    @classmethod
    def of_file(cls, file: Path, root: Path, allowed_hosts: tuple[str, ...]) -> "Site":
        path = quote(os.fsencode(file.relative_to(root).as_posix()))
        return cls(f"{ORIGIN}/{path}", root, allowed_hosts)

    @classmethod
    def of_server(cls, url: str, allowed_hosts: tuple[str, ...]) -> "Site":
        try:
            answer = cls(url, None, allowed_hosts).answer(url, "GET", {"accept": "text/html"})
        except (BlockedError, ValueError) as error:
            remedy = "Check the address, and that its server is running."
            raise RefusedError(f"`{url}` cannot be loaded: {error}", remedy) from None
        return cls(answer.url, None, allowed_hosts)

    def is_own(self, url: str) -> bool:
        with suppress(ValueError):
            return _place(url) == self._own
        return False

    def answer(
        self, url: str, method: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> Answer:
        """Raises BlockedError."""
        if self._root and self.is_own(url):
            return _part(_read(self._root, urlsplit(url).path), headers.get("range", ""))
        # Every viewport then sees the same bytes, and a host is asked once.
        key = (url, headers.get("range", ""))
        is_kept = method == "GET" and not self.is_own(url)
        if is_kept and key in self._fetched:
            return self._fetched[key]
        answer = self._follow(url, method, headers, body)
        if is_kept:
            self._fetched[key] = answer
        return answer

    def _follow(
        self, url: str, method: str, headers: Mapping[str, str], body: bytes | None
    ) -> Answer:
        """The browser would follow a redirect without asking, so each hop is checked here."""
        for _ in range(_MAX_REDIRECTS + 1):
            self._check(url, method)
            answer = _fetch(url, method, headers, body)
            if not (300 <= answer.status < 400 and "location" in answer.headers):
                return answer
            try:
                url = urljoin(url, answer.headers["location"])
            except ValueError:
                raise BlockedError("it redirects to something that is no address") from None
            if answer.status not in (307, 308):
                method, body = "GET", None
            if not self.is_own(url):
                headers = {k: v for k, v in headers.items() if k not in ("cookie", "authorization")}
        raise BlockedError("it redirects too often")

    def _check(self, url: str, method: str) -> None:
        try:
            scheme, host, port = _place(url)
        except ValueError:
            raise BlockedError("it is not an http or https address") from None
        if self._root is None and self.is_own(url):
            return
        names = [f"{host}:{port}", host] if port == _PORTS[scheme] else [f"{host}:{port}"]
        if not any(
            name == allowed or (allowed.startswith("*.") and name.endswith(allowed[1:]))
            for name in names
            for allowed in self._allowed
        ):
            raise BlockedError("its host is not allowed")
        if method not in ("GET", "HEAD"):
            raise BlockedError("other hosts may only be read from")


def _place(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname or "@" in parts.netloc:
        raise ValueError("it is not a plain http or https address")
    return parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme]


def _read(root: Path, path: str) -> Answer:
    try:
        file = root / unquote(path, errors="surrogateescape").lstrip("/")
        file = Path(os.path.realpath(file / "index.html" if file.is_dir() else file))
        if not file.is_relative_to(root):
            raise OutsideError("it lies outside the page's folder")
        # A page at the top of a checkout has `.git/config` and `.env` beside it.
        if any(part.startswith(".") for part in file.relative_to(root).parts):
            raise OutsideError("hidden files are not served")
        if not file.is_file():
            return Answer(404)
        if file.stat().st_size > MAX_RESPONSE_BYTES:
            raise BlockedError(_TOO_LARGE)
        body = file.read_bytes()
    except (OSError, ValueError):
        return Answer(404)
    kind = _TYPES.get(file.suffix.lower(), "application/octet-stream")
    if kind.startswith("text/") and _is_utf8(body):
        # Opened from disk, UTF-8 is recognised; over HTTP it has to be declared.
        kind += "; charset=utf-8"
    return Answer(200, {"content-type": kind, "accept-ranges": "bytes"}, body)


def _is_utf8(body: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        return bool(body.decode())
    return False


def _part(whole: Answer, wanted: str) -> Answer:
    """A `<video>` can be sought only where ranges are served."""
    size = len(whole.body)
    if not (found := _RANGE.fullmatch(wanted)) or int(found[1]) >= size:
        return whole
    first, last = int(found[1]), min(int(found[2] or size), size - 1)
    headers = {**whole.headers, "content-range": f"bytes {first}-{last}/{size}"}
    return Answer(206, headers, whole.body[first : last + 1])


def _fetch(url: str, method: str, headers: Mapping[str, str], body: bytes | None) -> Answer:
    # No handler for redirects, errors, files or FTP: the opener does only what we ask.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    if urlsplit(url).hostname not in _LOOPBACK:
        opener.add_handler(urllib.request.ProxyHandler())
    sent = {name: value for name, value in headers.items() if name not in _NOT_PASSED_ON}
    deadline = time.monotonic() + _FETCH_SECONDS
    try:
        request = urllib.request.Request(url, body, sent, method=method)
        with opener.open(request, timeout=_FETCH_SECONDS) as response:
            got = {
                name.lower(): "\n".join(response.headers.get_all(name))
                for name in response.headers
                if name.lower() not in _NOT_PASSED_ON
            }
            is_endless = got.get("content-type", "").startswith("text/event-stream")
            return Answer(
                response.status, got, b"" if is_endless else _body(response, deadline), url
            )
    except (OSError, HTTPException, ValueError):
        raise BlockedError("its host did not answer") from None


def _body(response: HTTPResponse, deadline: float) -> bytes:
    body = bytearray()
    while chunk := response.read1(2**16):
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise BlockedError(_TOO_LARGE)
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)
