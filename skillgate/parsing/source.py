"""A file's text however it was saved, and the way back from text to lines and bytes."""

import codecs
import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, count
from operator import add

from skillgate.model.cached import cached_property
from skillgate.model.edit import Edit
from skillgate.model.errors import limits_of
from skillgate.model.finding import Place
from skillgate.model.limits import MAX_SECRETS
from skillgate.parsing.linear_search import Sign, as_ascii, outside_ascii, shown_in
from skillgate.parsing.secrets import Secret, find_secrets, may_hold_secret, starred

SNIFF_BYTES = 8192
_SHOWN_COLUMNS = 400
_NEAR_TOP = 1024
_ROOM_FOR_TOO_MANY_SECRETS = 10 * MAX_SECRETS
_COUNTS = 2
_STRIDE = 4096
# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])


def _wide_encoding(head: bytes) -> tuple[bytes, str] | None:
    """The mark and encoding that the first bytes announce, or that their NULs give away."""
    if head[:1].isascii() and b"\0" not in head[:64]:
        return None
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return mark, encoding
    start = head[:64]
    if len(start) >= 8 and b"\0" in start:
        for encoding, text, padding in (("utf-16-le", 0, 1), ("utf-16-be", 1, 0)):
            letters = start[text::2]
            is_text = letters.isascii() and letters.translate(None, _CONTROL_BYTES) == letters
            if is_text and not start[padding::2].strip(b"\0"):
                return b"", encoding
    return None


def looks_binary(head: bytes) -> bool:
    """Judge by the share of control bytes, since one NUL must not hide a script from the scan."""
    head = head[:SNIFF_BYTES]
    if head.startswith(b"#!") or _wide_encoding(head):
        return False
    # Looking for one byte at a time is many times faster, and most files have none of these.
    controls = sum(map(head.count, filter(head.__contains__, _CONTROL_BYTES)))
    return head.startswith(b"%PDF-") or controls > max(2, len(head) // 50)


def mostly_words(head: bytes) -> bool:
    """Whether words are what is left without the control bytes."""
    left = head.translate(None, _CONTROL_BYTES)
    if len(left.decode(errors="ignore").encode()) < len(left) * 0.9 - 8:
        return False
    return bool(re.search(rb"[A-Za-z]{2} [-A-Za-z/$~]{2}", head))


class Source:
    """`text` has no byte-order mark and only LF line ends. Offsets are indexes into it."""

    def __init__(self, path: str, raw: bytes, real_path: str = "") -> None:
        self.path = path
        self.real_path = real_path or path
        """Where the bytes live once symlinks are followed. Places and edits point there."""
        self.raw = raw
        self.bom, self.encoding = _wide_encoding(raw[:64]) or (b"", "utf-8")
        self.first_bad_byte: int | None = None
        """Where, in `raw`, the file stops being valid in the encoding that it claims."""
        saved = self._decode(raw[len(self.bom) :])
        self.line_end = "\n"
        self._dropped_returns: list[int] = []
        self._counted = 0
        self._shown_signs: dict[Sign, bool] = {}
        self.text = self._normalise(saved) if "\r" in saved else saved

    def _decode(self, data: bytes) -> str:
        try:
            return data.decode(self.encoding)
        except UnicodeDecodeError as error:
            self.first_bad_byte = len(self.bom) + error.start
        lenient = data.decode(self.encoding, "replace")
        damaged = lenient.count("\ufffd")
        # Mostly valid UTF-8 with a stray byte is not a legacy code page.
        foreign = len(lenient) - len(lenient.encode("ascii", "ignore"))
        if self.encoding != "utf-8" or damaged < foreign / 2:
            return lenient
        self.encoding = "cp1252"
        return data.decode("cp1252", "replace")

    def _normalise(self, saved: str) -> str:
        if "\n" not in saved:
            self.line_end = "\r"
            return saved.replace("\r", "\n")
        ends = [found.start() for found in re.finditer("\r\n", saved)]
        self._dropped_returns = [offset - index for index, offset in enumerate(ends)]
        if len(ends) * 2 > saved.count("\n"):
            self.line_end = "\r\n"
        return saved.replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        """Split on LF alone, as git and GitHub count lines."""
        return self.text.split("\n")

    @cached_property
    def ascii(self) -> bytes:
        """The text as linear searches read it."""
        return as_ascii(self.text)

    @cached_property
    def outside_ascii(self) -> str:
        is_as_saved = self.encoding == "utf-8" and self.first_bad_byte is None and not self.bom
        return outside_ascii(self.raw if is_as_saved and not self.text.isascii() else self.text)

    def shows(self, sign: Sign) -> bool:
        if sign not in self._shown_signs:
            signs = sign.sieve.signs
            shown = dict.fromkeys(shown_in(self.ascii, signs), True)
            self._shown_signs |= dict.fromkeys(signs, False) | shown
        return self._shown_signs[sign]

    @cached_property
    def secrets(self) -> list[Secret]:
        with limits_of(self.path):
            return find_secrets(self.text, MAX_SECRETS, self.shows)

    @cached_property
    def _shown(self) -> str:
        """Masked as a whole: one line of a key, or a cut line, no longer looks like a secret."""
        return starred(self.text, self.secrets)

    def _shown_line(self, start: int, first: int = 0) -> str:
        """Of the line that starts at `start`, what fits in a report from column `first` on."""
        # Most places are in the frontmatter, and those need no search of the whole file.
        needs_search = self._shown_signs or len(self.text) > _ROOM_FOR_TOO_MANY_SECRETS
        end = -1 if needs_search else self.text.find("\n", start, 2 * _NEAR_TOP)
        text = self.text if end >= 0 and not may_hold_secret(self.text[: end + 1]) else self._shown
        return text[start + first : start + first + _SHOWN_COLUMNS].partition("\n")[0]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *map(add, accumulate(map(len, self.lines[:-1])), count(1))]

    def line_of(self, offset: int) -> int:
        # Most files have a few places at most, and counting costs far less than an index of lines.
        self._counted += offset
        if 0 <= offset < _NEAR_TOP or 0 <= offset <= self._counted < _COUNTS * len(self.text):
            return self.text.count("\n", 0, offset) + 1
        return bisect_right(self._line_starts, offset)

    def _line_at(self, offset: int) -> tuple[int, int]:
        """The line's number, and where it starts."""
        line = self.line_of(offset)
        if offset < _NEAR_TOP or self._counted < _COUNTS * len(self.text):
            return line, self.text.rfind("\n", 0, offset) + 1
        return line, self._line_starts[line - 1]

    def offset_of(self, line: int, column: int = 1) -> int:
        return self._line_starts[min(max(line, 1), len(self.lines)) - 1] + column - 1

    def place(self, start: int, end: int | None = None) -> Place:
        """The place of `text[start:end]`, or of the one character at `start`."""
        start = min(max(start, 0), len(self.text))
        last = start if end is None else min(max(start, end - 1), len(self.text))
        line, line_start = self._line_at(start)
        end_line, end_line_start = self._line_at(last)
        column = start - line_start + 1
        fitting = self.text[line_start : line_start + _SHOWN_COLUMNS + 1].partition("\n")[0]
        shown = max(0, column - _SHOWN_COLUMNS // 2) if len(fitting) > _SHOWN_COLUMNS else 0
        return Place(
            self.real_path,
            line,
            column,
            end_line if end_line != line else 0,
            last - end_line_start + 2,
            self._shown_line(line_start, shown),
            shown + 1,
        )

    def line_place(self, line: int) -> Place:
        line = min(line, len(self.lines)) if line > 1 else 1
        start = self._line_starts[line - 1] if line > 1 else 0
        return Place(self.real_path, line, text=self._shown_line(start))

    def edit(self, start: int, end: int, replacement: str) -> Edit | None:
        """Replace `text[start:end]`, in the file's own encoding and line ends.

        None when that cannot be done without touching other bytes, as in a damaged file.
        """
        try:
            data = replacement.replace("\n", self.line_end).encode(self.encoding)
            if self.first_bad_byte is not None and self.text.find("\ufffd", 0, end) >= 0:
                return None
            return Edit(self.real_path, self._byte_of(start), self._byte_of(end), data)
        except UnicodeEncodeError:
            return None

    def _byte_of(self, offset: int) -> int:
        stride, known = offset // _STRIDE, self._stride_bytes
        while len(known) <= stride:
            part = self.text[(len(known) - 1) * _STRIDE : len(known) * _STRIDE]
            known.append(known[-1] + len(part.encode(self.encoding)))
        rest = self.text[stride * _STRIDE : offset].encode(self.encoding)
        returns = bisect_left(self._dropped_returns, offset) * len("\r".encode(self.encoding))
        return known[stride] + len(rest) + returns

    @cached_property
    def _stride_bytes(self) -> list[int]:
        """Where each stride of the text starts, so that many edits do not each encode it all."""
        return [len(self.bom)]
