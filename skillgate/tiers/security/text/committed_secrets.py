"""A credential in a skill is published to everyone who installs it."""

import re
from collections.abc import Iterator

from skillgate.model.finding import Finding
from skillgate.model.rule import Example, Rule
from skillgate.model.vocabulary import Gate, Severity, Tier
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.parsing.markdown_parts import CodeBlock
from skillgate.parsing.secrets import Secret
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.security.files import all_documents, digest, is_test_data

COMMITTED_SECRET = Rule(
    id="committed-secret",
    tier=Tier.SECURITY,
    gate=Gate.SAFETY,
    severity=Severity.ERROR,
    summary="A file holds a token, a private key or a password.",
    why="Everyone who installs the skill gets the credential, and git keeps it after it is "
    "deleted. A value that only looks like one, or a real shape in test data, is a warning, "
    "and a note in a documented request or response.",
    remedy="Revoke it, then read the new one from an environment variable.",
    bad=Example(files={".env": "GITHUB_TOKEN=ghp" + "_" + "Zq7Lm2Vx9Rt4" * 3 + "\n"}),
    good=Example(files={".env.example": "GITHUB_TOKEN=your-token-here\n"}),
)
RULES = (COMMITTED_SECRET,)


def _is_sample(document: Document, secret: Secret) -> bool:
    """A field of a request or a response that a page shows. A variable's value is a setting."""
    if secret.certain or document.language is not Language.MARKDOWN:
        return False
    lead = document.text[max(0, secret.start - 80) : secret.start]
    is_field = re.search(r""""[a-z]\w*"\s*:\s*"$""", lead)
    return bool(is_field) and isinstance(document.markdown.code_at(secret.start), CodeBlock)


def check_secrets(skill: SkillFolder) -> Iterator[Finding]:
    for document in all_documents(skill):
        for secret in document.secrets:
            is_test = is_test_data(skill, document.path)
            if is_test and not secret.certain:
                continue
            blocks = secret.certain and not is_test
            doubt = Severity.NOTE if _is_sample(document, secret) else Severity.WARNING
            value = document.text[secret.start : secret.end]
            yield COMMITTED_SECRET.at(
                document.place(secret.start, secret.end),
                f"This {'is' if blocks else 'looks like'} {secret.kind}.",
                severity=Severity.ERROR if blocks else doubt,
                # Enough to notice a changed value, and too little to recover one.
                key=digest("".join(value.split()).encode())[:8],
            )
