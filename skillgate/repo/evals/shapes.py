"""Find the cases in one file, whichever of the published layouts it has."""

import re
from collections.abc import Iterator

from skillgate.model.errors import LimitError, limits_of
from skillgate.model.frozen import replace
from skillgate.model.limits import MAX_CASES_PER_FILE, MAX_DATA_VALUES
from skillgate.model.regex import regex
from skillgate.model.wording import counted, quoted
from skillgate.parsing.document import Document
from skillgate.parsing.json_nodes import parse_json
from skillgate.parsing.nodes import Node, ParseError, too_many_values
from skillgate.repo.evals.behaviour import BEHAVIOUR_KEYS
from skillgate.repo.evals.cases import BehaviourCase, EvalProblem, Fault
from skillgate.repo.evals.entries import Entry, read_entry
from skillgate.repo.evals.fields import (
    LABELS,
    MalformedError,
    fields_of,
    first,
    folded,
    is_placeholder,
    is_stand_in,
    prompt_of,
    texts,
    wrong_type,
)
from skillgate.repo.evals.places import SCRIPT_SUFFIXES, Claim, stem_of
from skillgate.repo.paths import name_of

_LISTS: dict[str, bool | None] = {
    **dict.fromkeys(("evals", "evaluations", "cases", "test_cases", "eval_cases", "prompts")),
    **dict.fromkeys(("scenarios", "stimuli", "expects", "tests", "queries", "triggers")),
    **dict.fromkeys(("positive", "positives", "should_trigger", "should_trigger_prompts"), True),
    **dict.fromkeys(("negative", "negatives", "should_not_trigger"), False),
    "should_not_trigger_prompts": False,
}
_CASE_KEYS = frozenset({*BEHAVIOUR_KEYS, *LABELS, "expected_skill", "expected"})
_LOOKS_LIKE_CASES = regex(r"\b(?:prompt|query|question|should_trigger)[\"']?[ \t]*:")
_PROMPT_ARRAY = regex(r"\b(should(?:Not)?Trigger\w{0,40})[^=\n]{0,40}=\s*+\[")
_ARRAY_ITEM = regex(
    r"""(?:[\s,]++|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*+(['"`])((?:\\.|(?!\1)[^\\])*+)\1""", re.S
)
_Written = tuple[Node, bool | None]


class EvalFile:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.owners: tuple[str, ...] = ()
        """The skills that the file says it is about."""
        self.entries: list[Entry] = []
        self.problems: list[EvalProblem] = []

    def report(self, fault: Fault, node: Node, message: str, remedy: str = "") -> None:
        is_scalar = not isinstance(node.value, list | dict) and node.end > node.start
        start, end = (node.start, node.end) if is_scalar else node.label_span
        self.problems.append(EvalProblem(fault, self.document.place(start, end), message, remedy))


def read_file(document: Document, claim: Claim) -> EvalFile:
    file = EvalFile(document)
    name = quoted(name_of(document.path))
    try:
        with limits_of(document.path):
            root = _parse(document)
        file.owners = tuple(texts(first(fields_of(root), "skill_name", "skill", "skills")))
        written = _cases(root, claim)
    except ParseError as error:
        if claim is Claim.NAMED or _LOOKS_LIKE_CASES.search(document.text):
            message = f"{name} cannot be read: {error.problem}."
            file.report(Fault.MALFORMED, Node("", error.offset, error.offset + 1), message)
        return file
    except MalformedError as error:
        file.report(Fault.MALFORMED, error.node, error.message, error.remedy)
        return file
    if written is not None:
        _read_cases(file, written)
    elif claim is not Claim.POSSIBLE and not _only_lists_tasks(root):
        fault = Fault.UNKNOWN_SHAPE if claim is Claim.NAMED else Fault.STRAY
        message = f"{name} has no shape of trigger or eval file that is known, so none of it runs."
        file.report(fault, Node("", root.start, root.start + 1), message)
    return file


def _read_cases(file: EvalFile, written: list[_Written]) -> None:
    if len(written) > MAX_CASES_PER_FILE:
        raise LimitError(f"it has more than {MAX_CASES_PER_FILE:,} cases", file.document.path)
    stem = stem_of(file.document.path)
    default = False if stem in ("negative", "negatives") else None
    unfilled = []
    for number, (node, implied) in enumerate(written, 1):
        label = default if implied is None and "expected_skill" not in node.fields else implied
        try:
            entry = read_entry(file.document, node, f"{stem}-{number}", label, "trigger" in stem)
        except MalformedError as error:
            file.report(Fault.MALFORMED, error.node, error.message, error.remedy)
            continue
        if problem := _unfilled(file.document, entry):
            unfilled.append(problem)
        else:
            file.entries.append(entry)
    if others := len(unfilled[1:]):
        message = f"{unfilled[0].message} The file has {counted(others, 'more unfilled case')}."
        unfilled[0] = replace(unfilled[0], message=message)
    file.problems += unfilled[:1]


def _unfilled(document: Document, entry: Entry) -> EvalProblem | None:
    prompt, place, case = entry.trigger.prompt, entry.trigger.place, entry.behaviour
    if is_placeholder(prompt):
        message = f"The prompt {quoted(prompt)} was never filled in."
        return EvalProblem(Fault.PLACEHOLDER, place, message)
    if not case or not (text := next(filter(is_stand_in, _demands(case)), None)):
        return None
    if (start := document.text.find(text, case.node.start, case.node.end)) >= 0:
        place = document.place(start, start + len(text))
    message = f"The expectation {quoted(text)} was never filled in, so its case does not run."
    remedy = "Write what a good result shows, or remove the expectation."
    return EvalProblem(Fault.PLACEHOLDER, place, message, remedy)


def _demands(case: BehaviourCase) -> tuple[str, ...]:
    return (case.expected_output, *case.expectations)


def _parse(document: Document) -> Node:
    text, path = document.text, document.path.lower()
    if path.endswith((".jsonl", ".ndjson")):
        return Node(list(_json_lines(document)), 0, len(text))
    if path.endswith(".txt"):
        return Node({"positive": Node([Node(text, 0, len(text.rstrip()))], 0, 0)}, 0, 0)
    if path.endswith(SCRIPT_SUFFIXES):
        return Node(dict(_script_arrays(text)), 0, 0)
    if isinstance(document.data, ParseError):
        raise document.data
    return document.data


def _json_lines(document: Document) -> Iterator[Node]:
    start = values = 0
    for line in document.lines:
        if line.strip():
            node = parse_json(document.text, start, start + len(line))
            if (values := values + node.size) > MAX_DATA_VALUES:
                raise too_many_values()
            yield node
        start += len(line) + 1


def _script_arrays(text: str) -> Iterator[tuple[str, Node]]:
    """The string arrays of a Jest trigger test, which is read and never run."""
    lists: dict[str, list[Node]] = {}
    position = 0
    while array := _PROMPT_ARRAY.search(text, position):
        position = array.end()
        items = lists.setdefault("negative" if "NotTrigger" in array[1] else "positive", [])
        while item := _ARRAY_ITEM.match(text, position):
            items.append(Node(re.sub(r"\\(\W)", r"\1", item[2]), item.start(1), item.end()))
            position = item.end()
    return ((key, Node(items, 0, 0)) for key, items in lists.items())


def _cases(root: Node, claim: Claim) -> list[_Written] | None:
    """Each case with the label of its list. None when the file has no known shape."""
    fields = fields_of(root)
    if prompt_of(fields) and (claim is Claim.NAMED or not _CASE_KEYS.isdisjoint(fields)):
        return [(root, None)]
    lists = [(root, None)] if isinstance(root.value, list) else list(_lists(root, claim))
    written = [(item, label) for node, label in lists for item in node.items]
    if not written:
        return [] if lists else None
    return written if any(_is_case(item, label, claim) for item, label in written) else None


def _lists(root: Node, claim: Claim) -> Iterator[_Written]:
    fields = fields_of(root)
    for group in (root, *filter(None, map(fields.get, ("trigger", "triggers")))):
        for key, node in group.fields.items():
            name = folded(key)
            if name in _LISTS and isinstance(node.value, list):
                yield node, _LISTS[name]
            elif name in ("evals", "cases", "test_cases") and claim is Claim.NAMED:
                raise wrong_type(node, "a list of cases")


def _is_case(node: Node, label: bool | None, claim: Claim) -> bool:
    fields = fields_of(node)
    is_marked = label is not None or not _CASE_KEYS.isdisjoint(fields)
    if claim is Claim.NAMED:
        return is_marked or prompt_of(fields) is not None
    # A data set may have a `text` or a `query` too, but it has no label or expectation.
    has_prompt = node.string is not None or prompt_of(fields) is not None
    return has_prompt and (is_marked or (claim is Claim.BESIDE and "prompt" in fields))


def _only_lists_tasks(root: Node) -> bool:
    """An `eval.yaml` whose cases are in `tasks/*.yaml`, which are read by themselves."""
    return any(texts(fields_of(root).get("tasks")))
