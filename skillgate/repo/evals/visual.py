"""A skill's visual cases: `visual.yaml` or `visual.json` in one of its eval folders."""

from collections.abc import Iterator
from typing import Any

from skillgate.model.finding import Place
from skillgate.model.frozen import KW_ONLY, frozen
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node, ParseError
from skillgate.repo import paths
from skillgate.repo.evals.cases import EvalProblem, Fault
from skillgate.repo.evals.fields import MalformedError, is_placeholder
from skillgate.repo.skill_folder import SkillFolder

VERSION = 1
FILE_NAMES = ("visual.json", "visual.yaml", "visual.yml")
MOST_REFERENCES = 6
LONGEST_REQUEST = 20_000
_PICTURE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")

_TEXT = {"type": "string", "minLength": 1}
_TEXTS = {"type": "array", "items": _TEXT}
_CASE = {
    "type": "object",
    "required": ["id", "request"],
    "additionalProperties": False,
    "properties": {
        "id": {
            "type": ["string", "integer"],
            "pattern": r"^\w[\w.-]{0,63}\Z",
            "description": "Use up to 64 letters, digits, dots and hyphens.",
        },
        "request": {**_TEXT, "maxLength": LONGEST_REQUEST},
        "kind": {"enum": ["frontend", "motion", "video"]},
        "asks": _TEXTS,
        "references": {
            **_TEXTS,
            "maxItems": MOST_REFERENCES,
            "description": f"Keep it to {MOST_REFERENCES} pictures.",
        },
        "output": _TEXT,
        "files": _TEXTS,
        "source": _TEXT,
        "root": _TEXT,
        "viewports": _TEXTS,
        "actions": {"type": "array"},
        "animate": {"type": "integer", "minimum": 1},
        "dark": {"type": "boolean"},
        "reduced-motion": {"type": "boolean"},
    },
}
_FILE = {
    "type": "object",
    "required": ["version", "cases"],
    "additionalProperties": False,
    "properties": {
        "$schema": _TEXT,
        "version": {"const": VERSION},
        "cases": {"type": "array", "minItems": 1, "items": _CASE},
    },
}


@frozen
class VisualCase:
    """It has either an `output` for the agent to make, or a committed `source`."""

    _: KW_ONLY
    id: str
    request: str
    kind: str
    asks: tuple[str, ...]
    references: tuple[str, ...]
    """From the repository's root, like `files`, `source` and `root`."""
    files: tuple[str, ...]
    output: str
    source: str
    root: str
    node: Node
    """The whole case, for what only the capture understands."""
    document: Document

    @property
    def place(self) -> Place:
        return self.document.place(self.node.fields["id"].start, self.node.fields["id"].end)

    def value(self, key: str, default: Any = None) -> Any:
        return self.node.fields[key].plain() if key in self.node.fields else default


@frozen
class VisualCases:
    """A case with a problem is in `problems` alone."""

    cases: tuple[VisualCase, ...]
    problems: tuple[EvalProblem, ...]


def read_visual(skill: SkillFolder) -> VisualCases:
    cases: dict[str, VisualCase] = {}
    problems = []
    named = (paths.child(folder, name) for folder in skill.eval_folders for name in FILE_NAMES)
    for path in {skill.tree.resolve(p): p for p in named if skill.tree.is_file(p)}.values():
        for item in _read_file(skill, path):
            if isinstance(item, EvalProblem):
                problems.append(item)
            elif cases.setdefault(item.id.lower(), item) is not item:
                message = f"Another visual case has the id {quoted(item.id)}."
                problems.append(EvalProblem(Fault.MALFORMED, item.place, message, "Rename one."))
    return VisualCases(tuple(cases.values()), tuple(problems))


def problem_at(document: Document, span: tuple[int, int], message: str, remedy: str) -> EvalProblem:
    return EvalProblem(Fault.MALFORMED, document.place(*span), message, remedy)


def _read_file(skill: SkillFolder, path: str) -> Iterator[VisualCase | EvalProblem]:
    from skillgate.parsing.validation import violations

    document = skill.catalogue.document(path)
    if document is None:
        message = f"{quoted(paths.name_of(path))} is not a text file."
        yield EvalProblem(Fault.MALFORMED, Place(path), message, "Save it as UTF-8 text.")
        return
    root = document.data
    if isinstance(root, ParseError):
        message = (
            f"This is not valid {'JSON' if path.endswith('json') else 'YAML'}: {root.problem}."
        )
        yield EvalProblem(Fault.MALFORMED, document.place(root.offset), message)
        return
    version = root.get("version")
    if version and isinstance(version.value, int) and version.value > VERSION:
        message = f"The file has format {version.value}; this release reads {VERSION}."
        yield problem_at(document, version.label_span, message, "Upgrade skillgate.")
        return
    found = violations(root, _FILE)
    yield from (problem_at(document, item.span, item.message, item.remedy) for item in found)
    faulty = {item.path[:2] for item in found}
    listing = root.get("cases")
    nodes = listing.items if listing else []
    for key in (key for node in (root, *nodes) for key in node.repeated_keys):
        message = f"{quoted(str(key.value))} is given twice."
        yield problem_at(document, key.label_span, message, "Keep one of them.")
    for node in (node for index, node in enumerate(nodes) if ("cases", index) not in faulty):
        try:
            yield _case(skill, document, node)
        except MalformedError as error:
            span = (error.node.start, error.node.end)
            yield problem_at(document, span, error.message, error.remedy)


def _case(skill: SkillFolder, document: Document, node: Node) -> VisualCase:
    fields = node.fields
    request = fields["request"].string or ""
    if is_placeholder(request.strip()):
        remedy = "Write what a user would ask for, word for word."
        raise MalformedError(fields["request"], "The request is a placeholder.", remedy)
    _check_origin(fields)

    def located(key: str) -> Iterator[tuple[Node, str]]:
        for item in fields[key].items if key in fields else []:
            yield item, _locate(skill, document, item)

    source = _locate(skill, document, fields["source"]) if "source" in fields else ""
    root = source and (source if skill.tree.is_folder(source) else paths.parent(source))
    if "root" in fields:
        root = _locate(skill, document, fields["root"])
        if not (skill.tree.is_folder(root) and paths.is_within(source, root)):
            message = "`root` is not a folder that holds `source`."
            raise MalformedError(fields["root"], message, "Name a folder above the page.")
    return VisualCase(
        id=str(fields["id"].value),
        request=request.strip(),
        kind=str(fields["kind"].value) if "kind" in fields else "",
        asks=tuple(_ask(item, request) for item in fields["asks"].items)
        if "asks" in fields
        else (),
        references=tuple(_picture(skill, item, path) for item, path in located("references")),
        files=tuple(path for _, path in located("files")),
        output=_output(fields["output"]) if "output" in fields else "",
        source=source,
        root=root,
        node=node,
        document=document,
    )


def _check_origin(fields: dict[str, Node]) -> None:
    if ("output" in fields) == ("source" in fields):
        has = "both `output` and" if "output" in fields else "neither `output` nor"
        remedy = "Give `output`, the file that the agent must make, or `source`, a committed one."
        raise MalformedError(fields["id"], f"This case has {has} `source`.", remedy)
    for key, partner in (("files", "output"), ("root", "source")):
        if key in fields and partner not in fields:
            label = fields[key].key or fields[key]
            raise MalformedError(label, f"`{key}` goes only with `{partner}`.", "Remove it.")


def _ask(node: Node, request: str) -> str:
    from skillgate.parsing.quotes import holds

    ask = " ".join((node.string or "").split())
    if not holds(request, ask):
        remedy = "Copy the request's own words, or add these to the request."
        raise MalformedError(node, f"The ask {quoted(ask)} is not in the request.", remedy)
    return ask


def _output(node: Node) -> str:
    path = paths.join(paths.ROOT, (node.string or "").replace("\\", "/"))
    if paths.leaves_tree(path) or path == paths.ROOT:
        message = f"{quoted(node.string or '')} is not a file in the agent's folder."
        raise MalformedError(node, message, "Use a relative path, such as `index.html`.")
    return path


def _locate(skill: SkillFolder, document: Document, node: Node) -> str:
    written = (node.string or "").replace("\\", "/")
    starts = (paths.parent(document.path), skill.path, paths.ROOT)
    for path in (paths.join(start, written) for start in starts):
        if skill.tree.is_file(path) or skill.tree.is_folder(path):
            return path
    remedy = "Commit it, and give its path from this file's folder."
    raise MalformedError(node, f"{quoted(written)} is not in the repository.", remedy)


def _picture(skill: SkillFolder, node: Node, path: str) -> str:
    start = skill.tree.read(str(skill.tree.resolve(path)), 8) if skill.tree.is_file(path) else b""
    if not start.startswith(_PICTURE_STARTS):
        message = f"{quoted(node.string or '')} is not a PNG, JPEG, GIF or WebP picture."
        raise MalformedError(node, message, "Convert it. If Git LFS holds it, commit the picture.")
    return path
