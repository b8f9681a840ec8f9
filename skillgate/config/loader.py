"""From the text of `.skillgate.yml` to settings, or to the reasons that it is refused."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from skillgate.config.option import key_of, option_of
from skillgate.config.settings import CONFIG_VERSION, Settings
from skillgate.model.errors import UsageError
from skillgate.model.finding import Place
from skillgate.model.frozen import fields, frozen, replace
from skillgate.model.rule import Rule
from skillgate.model.vocabulary import Profile, Target
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.nodes import Node, ParseError
from skillgate.parsing.patterns import pattern_problem
from skillgate.parsing.spelling import nearest


@frozen
class Overrides:
    """What the command line or the workflow says. It outranks the file."""

    profile: Profile | None = None
    targets: tuple[Target, ...] = ()


@frozen
class ConfigProblem:
    place: Place
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.place.path}:{self.place.line}: {self.message} {self.remedy}"


@frozen
class Config:
    """A file with any problem gives the default settings, never a part of its own."""

    settings: Settings
    document: Document | None = None
    problems: tuple[ConfigProblem, ...] = ()

    def require_valid(self) -> None:
        if self.problems:
            raise UsageError("\n".join(map(str, self.problems)))

    def place_of(self, *path: str | int) -> Place | None:
        """Where the file says, or comes nearest to saying, this setting."""
        if self.document is None or isinstance(root := self.document.data, ParseError):
            return None
        return self.document.place(*root.nearest(path).label_span)


def load_config(
    document: Document | None, overrides: Overrides, rules: Callable[[], Mapping[str, Rule]]
) -> Config:
    """`rules` is called only if the file names a rule, since it imports every tier."""
    values: dict[str, Any] = {}
    problems = tuple(_problems(document, rules)) if document else ()
    if document and not problems and isinstance(document.data, Node):
        values = _without_empty_keys(document.data).plain()
    if overrides.profile:
        values["profile"] = overrides.profile
    if overrides.targets:
        values["targets"] = overrides.targets
    settings = _filled(Settings(), values, values.get("profile") == Profile.STRICT)
    return Config(settings, document, problems)


def _filled(section: Any, values: Mapping[str, Any], strict: bool) -> Any:
    changes = {}
    for setting in fields(type(section)):
        option, value = option_of(setting), values.get(key_of(setting))
        if option is None:
            changes[setting.name] = _filled(getattr(section, setting.name), value or {}, strict)
        elif value is not None and option.convert:
            changes[setting.name] = option.convert(value)
        elif value is not None:
            changes[setting.name] = tuple(value) if isinstance(value, list) else value
        elif strict and option.strict is not None:
            changes[setting.name] = option.strict
    return replace(section, **changes)


def _without_empty_keys(root: Node) -> Node:
    """An empty file, or a section whose lines are all commented out, sets nothing."""
    if not isinstance(root.value, dict | None):
        return root
    from skillgate.config.schema import config_schema

    known = config_schema()["properties"]
    blank = {key for key in known if known[key].get("type") in ("object", "array")}
    kept = root.copy()
    kept.value = {k: v for k, v in root.fields.items() if v.value is not None or k not in blank}
    return kept


def _problems(
    document: Document, rules: Callable[[], Mapping[str, Rule]]
) -> Iterator[ConfigProblem]:
    from skillgate.config.schema import config_schema
    from skillgate.parsing.validation import violations

    if isinstance(document.data, ParseError):
        message = f"This is not valid YAML: {document.data.problem}."
        remedy = "Indent with spaces, and quote a value that starts with `*` or `!` or holds `: `."
        yield ConfigProblem(document.place(document.data.offset), message, remedy)
        return
    root = _without_empty_keys(document.data)
    version = root.get("version")
    if version and isinstance(version.value, int) and version.value > CONFIG_VERSION:
        message = f"The file has format {version.value}; this release reads {CONFIG_VERSION}."
        yield ConfigProblem(document.place(*version.label_span), message, "Upgrade skillgate.")
        return
    found = [(item.span, item.message, item.remedy) for item in violations(root, config_schema())]
    if not found:
        found = [*_repeated_keys(root), *_bad_patterns(root), *_bad_rule_names(root, rules)]
    for span, message, remedy in found:
        yield ConfigProblem(document.place(*span), message, remedy)


_Fault = tuple[tuple[int, int], str, str]


def _repeated_keys(node: Node) -> Iterator[_Fault]:
    for key in node.repeated_keys:
        yield key.label_span, f"{quoted(str(key.value))} is given twice.", "Keep one of them."
    for child in (*node.fields.values(), *node.items):
        yield from _repeated_keys(child)


def _entries(root: Node, key: str) -> Collection[Node]:
    return root.fields[key].items if key in root.fields else ()


def _bad_patterns(root: Node) -> Iterator[_Fault]:
    paths = [entry.fields["path"] for entry in _entries(root, "suppress")]
    paths += _entries(root.fields["routing"], "eval-files") if "routing" in root.fields else []
    for node in (*_entries(root, "exclude"), *paths):
        if problem := pattern_problem(node.string or ""):
            message = f"{quoted(node.string or '')} is not a usable pattern: {problem}."
            yield (node.start, node.end), message, "Write it as in `.gitignore`, with `/`."


def _bad_rule_names(root: Node, rules: Callable[[], Mapping[str, Rule]]) -> Iterator[_Fault]:
    levels = root.fields["rules"].fields.values() if "rules" in root.fields else ()
    names = [level.key for level in levels if level.key]
    names += [entry.fields["rule"] for entry in _entries(root, "suppress")]
    for node in names:
        name, span = str(node.value), (node.start, node.end)
        if name not in rules():
            yield span, f"There is no rule {quoted(name)}.", unknown_rule_remedy(name, rules())
        elif not rules()[name].adjustable:
            yield span, f"`{name}` guards the gate itself and cannot be changed.", "Remove it."


def unknown_rule_remedy(name: str, known: Collection[str]) -> str:
    close = nearest(name, known, cutoff=0.6)
    return f"Did you mean `{close}`?" if close else "`skillgate explain` lists the rules."
