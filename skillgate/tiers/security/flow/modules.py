"""A skill's files as one program, so that values cross its imports and sourced files."""

import posixpath
import re
import sys
from collections.abc import Iterator

from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.repo.paths import ancestors, join, name_of, parent
from skillgate.tiers.security.flow.reader import finish, read_code
from skillgate.tiers.security.flow.trace import Trace
from skillgate.tiers.security.flow.triggers import matters

_MAX_IMPORT_DEPTH = 20
# A bundled file of the same name must not hide what the library does.
_LIBRARIES = sys.stdlib_module_names | {"requests", "httpx", "aiohttp", "urllib3", "websockets"}
_NODE_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".mts", ".tsx", "/index.js", "/index.ts")


class Modules:
    def __init__(self, documents: list[Document]) -> None:
        self.traces: dict[str, Trace] = {}
        self._scripts = {item.path: item for item in documents if item.language.is_script}
        self._by_name: dict[str, list[str]] = {}
        for path in self._scripts:
            self._by_name.setdefault(name_of(path), []).append(path)
        self._depth = 0

    def trace_of(self, document: Document) -> Trace:
        return Trace(document, read_code, self._load)

    def read(self, document: Document, language: Language) -> Trace:
        """Follow a whole script, once, however many files import it."""
        if document.path not in self.traces:
            trace = self.traces[document.path] = self.trace_of(document)
            self._depth += 1
            trace.follow(document.text, language, 0, len(document.text))
            self._depth -= 1
        return self.traces[document.path]

    def finish(self) -> None:
        """Functions that nobody calls come last, when every caller has had its turn."""
        done = 0
        while waiting := list(self.traces.values())[done:]:
            done += len(waiting)
            for trace in waiting:
                finish(trace)

    def close(self) -> None:
        """Breaks the cycles that would keep every syntax tree until Python next looks for them."""
        for trace in self.traces.values():
            trace.module = None
        self.traces.clear()

    def _load(self, importer: str, name: str, language: Language | None) -> Trace | None:
        """With no language, `name` is a program that is started rather than imported."""
        if language is Language.PYTHON:
            candidates = self._python_files(importer, name)
        elif language is Language.JAVASCRIPT:
            candidates = _node_files(importer, name)
        else:
            candidates = self._ending_in(importer, re.split(r"[}~]|\.\./", name)[-1])
        path = next((path for path in candidates if path in self._scripts), None)
        if path is None or path == importer:
            return None
        if path in self.traces:
            return self.traces[path]
        script = self._scripts[path]
        is_idle = language is None and not matters(script.text, script.language)
        if is_idle or self._depth >= _MAX_IMPORT_DEPTH:
            return None
        return self.read(script, script.language)

    def _python_files(self, importer: str, name: str) -> Iterator[str]:
        dotted = name.lstrip(".")
        stem, level = dotted.replace(".", "/"), len(name) - len(dotted)
        if not level and dotted.partition(".")[0] in _LIBRARIES:
            return
        for ending in (f"{stem}.py", posixpath.join(stem, "__init__.py")):
            if level:
                yield join(parent(importer), "../" * (level - 1) + ending)
            else:
                yield from self._ending_in(importer, ending)

    def _ending_in(self, importer: str, ending: str) -> Iterator[str]:
        """The folder is usually worked out at run time: take the nearest file, or the only one."""
        ending = posixpath.normpath(ending).lstrip("/")
        if namesakes := self._by_name.get(name_of(ending)):
            yield from (join(folder, ending) for folder in ancestors(importer))
            matching = [path for path in namesakes if path.endswith("/" + ending)]
            yield from matching if len(matching) == 1 else ()


def _node_files(importer: str, name: str) -> Iterator[str]:
    if name.startswith("."):
        path = join(parent(importer), name)
        # TypeScript names a file by what it compiles to.
        for stem in (path, re.sub(r"\.[cm]?js$", "", path)):
            yield from (stem + ending for ending in _NODE_ENDINGS)
