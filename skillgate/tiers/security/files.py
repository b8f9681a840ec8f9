"""Which of a skill's files the rules read, and what each is for."""

from collections.abc import Iterator

from skillgate.model.regex import regex
from skillgate.parsing.document import Document
from skillgate.repo.paths import is_within
from skillgate.repo.skill_folder import Contents, SkillFolder

# Each file that may start programs, and what its top level lists when no key says so.
PROGRAM_MANIFESTS = {
    "hooks/hooks.json": "hook",
    "hooks.json": "hook",
    ".mcp.json": "MCP server",
    ".lsp.json": "language server",
    "monitors/monitors.json": "monitor",
    ".claude-plugin/plugin.json": "",
    ".codex-plugin/plugin.json": "",
    "gemini-extension.json": "",
}
_TEST_DATA = regex(
    r"(?:^|/)(?:tests?|__tests__|evals|fixtures|__fixtures__|testdata)/"
    r"|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$"
)


def listings(skill: SkillFolder) -> list[Contents]:
    """The skill's folder, and the eval folders that lie outside it."""
    outside = (folder for folder in skill.eval_folders if not is_within(folder, skill.path))
    return [skill.contents, *map(skill.contents_of, outside)]


def digest(content: bytes) -> str:
    """A finding's key for what is too long, or too secret, to be one itself."""
    from hashlib import sha256

    return sha256(content).hexdigest()


def all_files(skill: SkillFolder) -> list[str]:
    return [path for contents in skill.derive(listings) for path in contents.files]


def all_documents(skill: SkillFolder) -> Iterator[Document]:
    return filter(None, map(skill.catalogue.document, all_files(skill)))


def is_test_data(skill: SkillFolder, path: str) -> bool:
    """Whether a file serves the skill's checks. One that `SKILL.md` names serves the agent."""
    relative = skill.relative(path)
    is_test = bool(_TEST_DATA.search(relative)) or any(
        is_within(path, folder) for folder in skill.eval_folders
    )
    return is_test and not (skill.document and relative in skill.document.text)
