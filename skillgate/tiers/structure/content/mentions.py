"""Words that look like paths, in prose, code spans and commands, and how each is used."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from itertools import count

from skillgate.model.cached import cached_property
from skillgate.model.errors import LimitError
from skillgate.model.frozen import frozen
from skillgate.model.limits import MAX_PATH_MENTIONS
from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language, fence_language
from skillgate.parsing.markdown_parts import CodeBlock, CodeSpan, Section

SKILL_FOLDER = regex(
    r"(?:\$\{?|\{\{?|<|\[)?(?:(?:claude|this|path[_-]to(?:[_-]this)?)[_-])?"
    r"(?:skill[_ -]?(?:base[_-]?)?(?:dir|directory|root|path|folder|home)"
    r"|(?<=\{)baseDir|(?<=<)skill)"
    r"(?:\}\}?|>|\])?\"?[/\\]",
    re.IGNORECASE,
    needs="skill|basedir",
)
"""The ways to write "this skill's folder" at the start of a path."""

_WORD = regex(
    r"(?:(?:\$\{?\w{1,40}\}?|\{\{?[\w-]{1,40}\}\}?|<[\w-]{1,40}>|\[[\w-]{1,40}\])\"?(?=[/\\]))?"
    r"[\w~./\\*+-]++",
    re.ASCII,
)
_SIGN = regex(r"[./\\](?!(?<=\.) )[^ ]*+")
_NO_PART_OF_A_WORD = bytes(range(33)) + b"!#%&'(),:;=?@^`|"
_BLANKS = bytes.maketrans(_NO_PART_OF_A_WORD, b" " * len(_NO_PART_OF_A_WORD))
_LOWER_CASE_AND_BLANKS = _BLANKS.lower()
_NAMES_AND_BLANKS = bytes(b if chr(b).isalnum() or b in b"-_" else 32 for b in range(256))
_FEW_PARTS = 30
_COMMENT_OR_LINK = regex(r"<(?:!--|(?:a|img)\s)")
_REACH = 160
_FEW_WORDS = 100
_INTERPRETER = regex(
    r"(?:^|[\s`(/\"'])(?:python[\d.]*|bash|sh|zsh|node|bun|deno|tsx|ts-node|ruby|perl|pwsh|powershell|source"
    r"|(?:uv|bun|deno) run)(?: +-[\w-]+)* +[\"']?$"
)
_COMMAND_START = regex(r"(?:^|&&|\|\||; |\$\() *(?:\$ +)?(?:[A-Z_]+=[^\s(`]+ +)*\"?$")
_POINTER = regex(
    r"\b(?:see|read|load|consult|follow|following|refer|open|run|execute|call|use|using|check|bundled|"
    r"copy|fill in|start from|lives? in|"
    r"(?:is|are|described|documented|defined|listed|details|found) in)\b|参见|参考|详见|阅读|运行",
    re.IGNORECASE,
)
_MADE = regex(
    r"\b(?:creat(?:e|es|ed|ing)|writ(?:e|es|ten|ing)|sav(?:e|es|ed|ing)|generat(?:e|es|ed|ing)|"
    r"produces?|outputs?|emits?|stores?|put|add|touch|mkdir|tee)\b(?:(?!\b(?:see|read|run|using|"
    r"with|from|use|per|follow\w*|by)\b)[^.;:|(—])*$|(?:\s>>?|\s-o|--out[\w-]*)[ =]*\"?$",
    re.IGNORECASE,
)
_ELSEWHERE = (
    r"(?:the )?(?:your|user's|their|target|the|this) (?:own )?"
    r"(?:project|repo|repository|codebase|app)\b"
)
_UNCERTAIN = r"would|might|may have|no longer|if (?:present|available|there is)|exists?\b|upstream"
_HYPOTHETICAL_BEFORE = regex(
    rf"\be\.g\.|[❌✅✓✗]|\b(?:for (?:example|instance)|examples?\W{{0,3}}:|such as|like\W*$|"
    rf"(?:never|don't|do not|instead of)\b[^,;:]*$|optional|skill's\W*$|{_UNCERTAIN}|"
    rf"(?:in|from|inside|if|when|at|of) {_ELSEWHERE}|"
    r"(?:project|repo|repository|workspace)(?:'s| root))",
    re.IGNORECASE,
)
_HYPOTHETICAL_AFTER = regex(
    rf"[❌✅✓✗]|\(optional|^[^,;:—]*\b(?:{_UNCERTAIN})|\bif (?:present|available|it exists)|"
    rf"\b(?:in|from|inside|at|of) (?:{_ELSEWHERE}|the workspace)|, not backslash",
    re.IGNORECASE,
)
_EXAMPLE_HEADING = regex(r"\b(?:bad|anti-?patterns?)\b|^\W*good\W*$", re.IGNORECASE)
_OUTPUT_HEADING = regex(r"\b(?:outputs?|deliverables?|artifacts?)\b", re.IGNORECASE)
_NEW_BLOCK = regex(r" *(?:[-*+#|>]|\d+\.)")
_LEADS = regex(r" *(?:(?:[-*+]|\d+\.|\|(?:.*\|)?) *[*`]*|(?:[-*+] )?[\w* ]{1,30}:[*` ]*)")
_WINDOWS = regex(r"windows|powershell|pwsh|\bcmd\b|\.ps1|\.bat\b", re.IGNORECASE)


def _trimmed(word: str) -> str:
    """Without the emphasis and the full stop around it."""
    word = word.rstrip(".")
    if word.startswith("*") and not word.startswith(("*.", "**/", "*/")):
        word = word.lstrip("*")
    return word if word.endswith(("/*", "/**", "-*", "_*")) else word.rstrip("*.\\")


def words_of(document: Document) -> set[str]:
    """Its words with a dot or a slash. Positions are found only for the few suspects.

    Splitting the whole text would make an object of every word, and nine in ten are plain.
    """
    text = document.ascii.translate(_BLANKS).decode()
    start_of = text.rfind
    signs = _SIGN.finditer(text)
    return _words({text[start_of(" ", 0, s.start()) + 1 : s.end()] for s in signs}, document)


def words_with(document: Document, parts: Collection[str]) -> set[str]:
    """At least those of its words that have one of these lower-case parts, in any letter case."""
    if len(parts) > _FEW_PARTS or _may_name_too_many(document):
        return words_of(document)
    data, chunks = document.ascii, set()
    lower = data.translate(_LOWER_CASE_AND_BLANKS) + b" " if parts else b""
    for part in (part.encode() for part in parts if part.isascii() and " " not in part):
        end = 0
        while (found := lower.find(part, end)) >= 0:
            end = lower.find(b" ", found + len(part))
            chunks.add(data[lower.rfind(b" ", 0, found) + 1 : end].decode())
    return _words(chunks, document)


def ending_of(name: str) -> str:
    """A part by which to find a file's name: few, since most names share theirs."""
    return name[max(name.rfind("."), 0) :].lower()


def names_in(document: Document) -> set[str]:
    """Its runs of letters, digits, hyphens and underscores."""
    if any(map(str.isalnum, set(document.outside_ascii))):
        return set(re.findall(r"[\w-]+", document.text))
    return set(document.ascii.translate(_NAMES_AND_BLANKS).decode().split())


def _may_name_too_many(document: Document) -> bool:
    return len(document.text) > MAX_PATH_MENTIONS and document.text.count("/") > MAX_PATH_MENTIONS


def _words(chunks: set[str], document: Document) -> set[str]:
    found = _WORD.findall(" ".join(chunks))
    words = {w if w[-1].isalnum() and w[0] != "*" else _trimmed(w) for w in found}
    if len(words) > MAX_PATH_MENTIONS and document.language is Language.MARKDOWN:
        _refuse_past_limit(sum("/" in word for word in words), document)
    return {
        word
        for word in words
        if ("." in word or "/" in word or "\\" in word)
        and len(word) < 300
        and not word.startswith("//")
    }


@frozen
class Mention:
    page: Document
    start: int
    end: int

    @cached_property
    def before(self) -> str:
        return self.page.text[max(0, self.start - _REACH) : self.start].rpartition("\n")[2]

    @cached_property
    def lead(self) -> str:
        """`before`, with the line above if the same paragraph only wraps there."""
        if isinstance(self.code, CodeBlock) or _NEW_BLOCK.match(self.before):
            return self.before
        *above, _ = self.page.text[max(0, self.start - _REACH) : self.start].split("\n")
        wraps = (
            above and not above[-1].startswith("#") and not above[-1].rstrip().endswith((".", "|"))
        )
        return f"{above[-1]} {self.before.lstrip()}" if wraps else self.before

    @cached_property
    def after(self) -> str:
        return self.page.text[self.end : self.end + _REACH].partition("\n")[0]

    @cached_property
    def code(self) -> CodeSpan | CodeBlock | None:
        return self.page.markdown.code_at(self.start)

    @property
    def _heading(self) -> str:
        heading = self.page.markdown.heading_before(self.start)
        return heading.title[:_REACH] if heading else ""

    @property
    def _in_commands(self) -> bool:
        code = self.code
        return isinstance(code, CodeBlock) and (
            not code.language
            or fence_language(code.language) in (Language.SHELL, Language.POWERSHELL)
        )

    @property
    def is_sample(self) -> bool:
        """In a block that shows some other file or program, whose paths are its own."""
        return isinstance(self.code, CodeBlock) and not self._in_commands

    @property
    def is_started(self) -> bool:
        """Run as a program of its own, with no interpreter before it."""
        dotted = self.page.text.startswith("./", self.start)
        if isinstance(self.code, CodeSpan):
            command = self.page.text[max(self.code.start, self.start - _REACH) : self.start]
            is_told = re.search(r"\b(?:run|execute):? `$", self.before, re.IGNORECASE)
            is_rooted = dotted or SKILL_FOLDER.match(self.page.text, self.start)
            has_arguments = self.after.startswith((" ", '" '))
            is_call = (has_arguments and (is_rooted or is_told)) or (dotted and is_told)
            return bool(is_call and _COMMAND_START.search(command.lstrip("`")))
        if not (isinstance(self.code, CodeBlock) and self._in_commands):
            return False
        earlier = self.page.text[max(0, self.start - _REACH) : self.start - len(self.before)]
        is_command = (self.code.language or dotted) and not earlier.endswith("\\\n")
        return bool(is_command and _COMMAND_START.search(self.before))

    @property
    def is_interpreted(self) -> bool:
        return not self.is_sample and bool(_INTERPRETER.search(self.before))

    @property
    def is_run(self) -> bool:
        return self.is_interpreted or self.is_started

    @property
    def is_pointed_to(self) -> bool:
        """The reader is sent there: by a verb, a label, or a list or table that leads with it."""
        if isinstance(self.code, CodeBlock):
            return self._in_commands and self.before.strip() == "cat"
        return bool(_LEADS.fullmatch(self.before) or _POINTER.search(self.lead))

    @property
    def is_called_bundled(self) -> bool:
        return bool(re.search(r"(?i)\b(?:bundled|included|this skill's)\b[^.]*$", self.before))

    @property
    def is_made(self) -> bool:
        if self.is_run:
            return False
        if _OUTPUT_HEADING.search(self._heading) and not _POINTER.search(self.before):
            return True
        return bool(_MADE.search(self.lead.rstrip(":` ")) or _MADE.search(self.lead))

    @property
    def is_hypothetical(self) -> bool:
        """An example, a file that may or may not be there, or one of the user's project."""
        sentence = self.lead.rpartition(". ")[2] if "e.g" not in self.lead else self.lead
        rest = self.after.partition(". ")[0]
        if _HYPOTHETICAL_BEFORE.search(sentence) or _HYPOTHETICAL_AFTER.search(rest):
            return True
        if isinstance(self.code, CodeBlock):
            if not self.code.language and self.before.isspace() and not self.is_started:
                return True  # A line of a drawn tree.
            earlier = self.page.text[
                max(self.code.start - _REACH, self.start - 2000, 0) : self.start
            ]
            moved = re.search(r"\bcd +(?![^\n]{0,80}skill)|git clone", earlier, re.IGNORECASE)
            if moved or re.search(r"(?:project|repo|repository)(?:'s)? root", earlier):
                return True
        return bool(_EXAMPLE_HEADING.search(self._heading))

    @property
    def is_for_windows(self) -> bool:
        start = self.code.start if isinstance(self.code, CodeBlock) else self.start
        nearby = self.page.text[max(0, start - 80, self.start - 400) : self.end]
        return bool(_WINDOWS.search(f"{nearby}{self.after} {self._heading}"))


def locate(page: Document, words: Collection[str]) -> dict[str, list[Mention]]:
    """Where the body has each of these words, outside links and comments."""
    covered = cache(partial(_covered, page.text))
    found: dict[str, list[Mention]] = defaultdict(list)
    met = count(1)
    for stretch in _stretches_with(page, words):
        for match in _WORD.finditer(page.text, *stretch):
            if (word := _trimmed(match[0])) in words:
                _refuse_past_limit(next(met), page)
                start = match.start() + match[0].index(word)
                mention = Mention(page, start, start + len(word))
                section = page.markdown.section_at(start)
                if not covered(section)[start - section.start] and _stands_alone(mention):
                    found[word].append(mention)
    return found


def _covered(text: str, section: Section) -> bytearray:
    """For each of its characters, whether it is in a link or a comment."""
    covered = bytearray(section.end - section.start)
    html = (span for span in section.html if _COMMENT_OR_LINK.match(text, span.start))
    for span in (*section.links, *html):
        start, end = span.start - section.start, span.end - section.start
        covered[start:end] = b"\1" * (end - start)
    return covered


def _refuse_past_limit(mentions: int, page: Document) -> None:
    if mentions > MAX_PATH_MENTIONS:
        raise LimitError(f"it names more than {MAX_PATH_MENTIONS:,} paths", page.path)


def _stretches_with(page: Document, words: Collection[str]) -> list[tuple[int, int]]:
    """The lines that have one of the words or, if those are many, the whole body."""
    text, lines = page.text, set()
    if len(words) > _FEW_WORDS:
        return [(page.body_start, len(text))]
    for word in words:
        end = page.body_start
        while (found := text.find(word, end)) >= 0:
            line_end = text.find("\n", found)
            end = len(text) if line_end < 0 else line_end
            lines.add((text.rfind("\n", 0, found) + 1, end))
    return sorted(lines)


def _stands_alone(mention: Mention) -> bool:
    """Not a piece of a longer path or address, nor a link's definition or attribute."""
    return not (
        mention.after.startswith(("{", "[", "$"))
        or (mention.after.startswith("<") and not mention.after.startswith(("</", "<br")))
        or mention.before.endswith(("}", "]", "]: ", "](", "%", 'src="', 'href="'))
        or re.search(r"\w:$|\bfrom ['\"]$", mention.before[-7:])
    )
