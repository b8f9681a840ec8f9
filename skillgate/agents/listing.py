"""Which skills a model is told about, and which it has read, whatever the harness."""

from collections.abc import Iterator
from itertools import islice

from skillgate.agents.task import Task
from skillgate.model.cached import cached_property
from skillgate.model.frozen import frozen
from skillgate.model.regex import regex
from skillgate.parsing.document import Document

# Plain words look the same after line numbering, JSON escaping and filled-in variables.
_PHRASE = regex(r"(?<![$\w{])\w[\w ,.]*")
_SHORTEST_PHRASE, _LONGEST_PHRASE = 8, 80
_CANDIDATES, _PHRASES = 12, 3
_SHORTEST_DESCRIPTION = 20
_ENTRIES = ("\n- {}:", "\n- {}\n", "<name>{}<")


@frozen
class Listed:
    name: str
    """As its frontmatter gives it, which some harnesses show instead of the folder's."""
    description: str
    body: str
    is_for_model: bool


def _read_skills(task: Task) -> dict[str, Listed]:
    found = {}
    for name, files in sorted(task.skills.items()):
        document = Document("SKILL.md", files.get("SKILL.md", b""))
        head = document.frontmatter
        description = " ".join(f"{head.string('description')} {head.string('when_to_use')}".split())
        manual = head.fields.get("disable-model-invocation")
        is_for_model = bool(description) and not (manual and manual.plain() in (True, "true"))
        body = document.text[document.body_start :].strip()
        found[name] = Listed(head.string("name") or name, description, body, is_for_model)
    return found


def listed_skills(task: Task) -> dict[str, Listed]:
    return {name: skill for name, skill in _read_skills(task).items() if skill.is_for_model}


class Sightings:
    """Watches the text that goes to the model. This also catches a skill read with `cat`."""

    def __init__(self, task: Task) -> None:
        self._prompt = task.prompt
        self._inputs = task.files
        self._skills = _read_skills(task)
        self._offered: dict[str, None] = {}
        self._loaded: dict[str, None] = {}

    @property
    def offered(self) -> tuple[str, ...]:
        return tuple(sorted(self._offered))

    @property
    def loaded(self) -> tuple[str, ...]:
        return tuple(self._loaded)

    def note_loaded(self, name: str) -> None:
        """A harness's own word for it."""
        folders = (folder for folder, skill in self._skills.items() if skill.name == name)
        if folder := name if name in self._skills else next(folders, None):
            self._loaded[folder] = None

    def look_for_listing(self, text: str) -> None:
        """`text` is a request from before any tool ran. What the prompt says is no listing."""
        for folder, skill in self._skills.items():
            if _mentions(folder, skill, text) > _mentions(folder, skill, self._prompt):
                self._offered[folder] = None

    def look_for_bodies(self, text: str) -> None:
        for name, candidates in self._candidates.items():
            if name not in self._loaded and any(phrase in text for phrase in candidates):
                phrases = list(islice(self._own_phrases(name), _PHRASES))
                # Most of them: a search that shows one line has not loaded the skill.
                if 2 * sum(phrase in text for phrase in phrases) > len(phrases):
                    self._loaded[name] = None

    @cached_property
    def _candidates(self) -> dict[str, list[str]]:
        """The longest phrases near the top of each body."""
        found = {}
        for name, skill in self._skills.items():
            runs = (run[:_LONGEST_PHRASE].strip() for run in _PHRASE.findall(skill.body[:3000]))
            phrases = dict.fromkeys(run for run in runs if len(run) >= _SHORTEST_PHRASE)
            found[name] = sorted(phrases, key=len, reverse=True)[:_CANDIDATES]
        return found

    def _own_phrases(self, name: str) -> Iterator[str]:
        """Those that the model could have met nowhere else."""
        others = [self._prompt, *(f"{s.name} {s.description}" for s in self._skills.values())]
        others += (skill.body for other, skill in self._skills.items() if other != name)
        for phrase in self._candidates[name]:
            is_given = any(phrase.encode() in data for data in self._inputs.values())
            if not is_given and not any(phrase in other for other in others):
                yield phrase


def _mentions(folder: str, skill: Listed, text: str) -> int:
    """How often the skill stands as a list's entry, by its file, or with its description."""
    marks = [f"/{folder}/SKILL.md"]
    marks += (form.format(name) for name in {folder, skill.name} for form in _ENTRIES)
    if len(skill.description) > _SHORTEST_DESCRIPTION and skill.name in text:
        marks.append(skill.description[:_LONGEST_PHRASE])
    return sum(f"\n{text}\n".count(mark) for mark in marks)
