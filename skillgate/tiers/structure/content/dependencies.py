"""What a script imports is part of its language, bundled, or declared somewhere."""

import posixpath
import re
import sys
from collections.abc import Iterator

from skillgate.model.cached import cached_property
from skillgate.model.errors import CannotFinishError
from skillgate.model.finding import Finding
from skillgate.model.regex import regex
from skillgate.model.rule import Example
from skillgate.model.vocabulary import Severity
from skillgate.model.wording import quoted
from skillgate.parsing.document import Document
from skillgate.parsing.languages import Language
from skillgate.repo import paths
from skillgate.repo.catalogue import Catalogue
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.structure.content.bundle import Bundle
from skillgate.tiers.structure.content.imports import Import, imports_of, plain_imports
from skillgate.tiers.structure.content.rules import link_rule

UNDECLARED_IMPORT = link_rule(
    id="undeclared-import",
    severity=Severity.WARNING,
    summary="A script imports a package that the skill declares nowhere.",
    why="It works on the author's machine and fails on a clean one.",
    remedy="Name the package in the script's inline metadata, a requirements file, "
    "`package.json`, `compatibility` or the install instructions.",
    bad=Example(files={"scripts/log.py": "import yaml\n"}),
    good=Example(front="compatibility: Needs PyYAML.\n", files={"scripts/log.py": "import yaml\n"}),
)
MISSING_MODULE = link_rule(
    id="missing-module",
    severity=Severity.ERROR,
    summary="A script imports a file of the skill that is not there.",
    why="The script stops at the import.",
    remedy="Add the module, or correct the import.",
    bad=Example(files={"scripts/log.py": "from .dates import today\n"}),
    good=Example(
        files={"scripts/log.py": "from .dates import today\n", "scripts/dates.py": "today = 1\n"}
    ),
)
RULES = (UNDECLARED_IMPORT, MISSING_MODULE)

_NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx")
_NODE_BUILT_IN = frozenset(
    "assert async_hooks buffer bun child_process cluster console constants crypto dgram "  # noqa: SIM905
    "diagnostics_channel dns domain events fs http http2 https inspector module net os path "
    "perf_hooks process punycode querystring readline repl stream string_decoder timers tls tty "
    "url util v8 vm wasi worker_threads zlib".split()
)
# Also what other versions of Python ship, so that the result does not depend on ours.
_PYTHON_BUILT_IN = sys.stdlib_module_names | frozenset(
    "aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils "  # noqa: SIM905
    "imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pip pipes smtpd sndhdr spwd "
    "sunau telnetlib uu xdrlib __main__".split()
)
# Modules whose name is no part of the name of the package that brings them.
_PACKAGES = {
    "PIL": "pillow",
    "yaml": "pyyaml",
    "cv2": "opencv",
    "bs4": "beautifulsoup4",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "fitz": "pymupdf",
    "jwt": "pyjwt",
    "serial": "pyserial",
    "Crypto": "pycryptodome",
    "OpenSSL": "pyopenssl",
    "git": "gitpython",
    "github": "pygithub",
    "attr": "attrs",
    "botocore": "boto3",
    "googleapiclient": "google-api-python-client",
    "pkg_resources": "setuptools",
    "Bio": "biopython",
}
_MANIFEST = regex(
    r".*requirements.*\.(?:txt|in)|pyproject\.toml|setup\.(?:py|cfg)|pipfile|environment\.ya?ml|"
    r".*manifest\.(?:ya?ml|json)|"
    r"package\.json|deno\.jsonc?|dockerfile|(?:setup|install|bootstrap).*\.sh",
    re.IGNORECASE,
)
_DECLARING = regex(r"install|requir(?!e\()|depend|prereq|set ?up|--with|\badd |needs|安装|依赖")
_INLINE_METADATA = regex(r"^# /// script\n(?:#.*\n)*+", re.MULTILINE)


def check_imports(skill: SkillFolder) -> Iterator[Finding]:
    bundle = skill.derive(Bundle)
    declared = _Declarations(bundle)
    said = set()
    for path in skill.files:
        is_script = path.endswith((".py", *_NODE_SUFFIXES)) or "." not in paths.name_of(path)
        if not is_script or bundle.is_test(path) or bundle.is_template(path):
            continue
        script = skill.catalogue.document(path)
        # Code among the references is there to be read, or copied into a project.
        if script is None or skill.relative(path).startswith("reference"):
            continue
        is_python = script.language is Language.PYTHON
        if is_python and _plainly_lacks_nothing(bundle, script, declared):
            continue
        for item in imports_of(script):
            if item.optional:
                continue
            place = script.line_place(item.line)
            if (_lacks_python_file if is_python else _lacks_node_file)(bundle, script, item):
                message = f"The imported module {quoted(item.module)} is not in the skill."
                yield MISSING_MODULE.at(place, message, key=item.module)
                continue
            name = _python_package(bundle, script, item) if is_python else _node_package(item)
            if name and name not in said and not declared.cover(name, script):
                said.add(name)
                package = f" (from {quoted(_PACKAGES[name])})" if name in _PACKAGES else ""
                message = f"{quoted(name)}{package} is imported, but neither bundled nor declared."
                severity = Severity.NOTE if _is_foreseen(skill, name, is_python) else None
                yield UNDECLARED_IMPORT.at(place, message, severity=severity, key=name)


def _plainly_lacks_nothing(bundle: Bundle, script: Document, declared: "_Declarations") -> bool:
    """True of most Python scripts, which then need no parse."""

    def may_be_lacking(item: Import) -> bool:
        name = _python_package(bundle, script, item)
        # Searching every page for an optional package would cost more than the parse.
        is_undeclared = name is not None and (item.optional or not declared.cover(name, script))
        return is_undeclared or _lacks_python_file(bundle, script, item)

    items = None if declared.are_in_doubt else plain_imports(script)
    try:
        return items is not None and not any(map(may_be_lacking, items))
    except CannotFinishError:
        declared.are_in_doubt = True
        return False  # The parse may show that nothing needs the file that cannot be read.


def _is_foreseen(skill: SkillFolder, name: str, is_python: bool) -> bool:
    """The instructions' own samples import it too, or they run Bun, which installs on demand."""
    text = skill.document.text if skill.document else ""
    sign = rf"\n(?:import|from) {re.escape(name)}\b" if is_python else r"\bbunx? "
    return bool(re.search(sign, text))


def _lacks_python_file(bundle: Bundle, script: Document, item: Import) -> bool:
    module = item.module.lstrip(".")
    level = len(item.module) - len(module)
    folder = paths.join(paths.parent(script.real_path), "../" * max(level - 1, 0))
    is_ours = level or bundle.tree.is_file(
        paths.join(folder, module.split(".")[0] + "/__init__.py")
    )
    if not (module and is_ours):
        return False
    path = paths.join(folder, module.replace(".", "/"))
    return not any(bundle.has(path + suffix) for suffix in ("", ".py", ".pyx", ".so"))


def _lacks_node_file(bundle: Bundle, script: Document, item: Import) -> bool:
    if not item.module.startswith(("./", "../")):
        return False
    if {"dist", "build", "node_modules"} & set(item.module.split("/")):
        return False
    path = paths.join(paths.parent(script.real_path), item.module)
    # TypeScript names its sources by the extension that they will have.
    stem = posixpath.splitext(path)[0] if path.endswith((".js", ".mjs", ".cjs")) else path
    suffixes = [".ts", ".mts", ".cts", ".tsx", ".d.ts"]
    if stem == path:
        suffixes += [".js", ".jsx", ".mjs", ".cjs", ".json", ".node"]
    return not (bundle.has(path) or any(bundle.has(stem + suffix) for suffix in suffixes))


def _python_package(bundle: Bundle, script: Document, item: Import) -> str | None:
    name = item.module.partition(".")[0]
    if not name or name in _PYTHON_BUILT_IN:
        return None
    if any(path.endswith(".py") for path in bundle.by_stem.get(name.lower(), ())):
        return None
    if name in bundle.by_folder_name:
        return None
    places = (paths.child(folder, name) for folder in paths.ancestors(script.real_path))
    if any(bundle.tree.exists(f"{p}.py") or bundle.tree.exists(f"{p}/__init__.py") for p in places):
        return None
    # A script that extends its search path may find the module anywhere.
    return None if "sys.path" in script.text and name not in _PACKAGES else name


def _node_package(item: Import) -> str | None:
    if item.module.startswith((".", "/", "~", "#", "@/")) or ":" in item.module:
        return None
    name = "/".join(item.module.split("/")[: 2 if item.module.startswith("@") else 1])
    return None if name in _NODE_BUILT_IN else name


def _manifests_by_folder(catalogue: Catalogue) -> dict[str, list[str]]:
    return {}


class _Declarations:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.are_in_doubt = False
        """Whether a file that might hold some could not be read."""
        self._own: dict[str, str] = {}
        self._covered: set[str] = set()

    def cover(self, module: str, script: Document) -> bool:
        names = {module, _PACKAGES.get(module, module)}
        spellings = (re.escape(name.lower()).replace("_", "[-_.]") for name in names)
        wanted = re.compile(rf"(?<![a-z0-9])(?:py)?(?:{'|'.join(spellings)})(?![a-z])")
        if script.path not in self._own:
            own = [*_INLINE_METADATA.findall(script.text), *_declaring_lines(script)]
            self._own[script.path] = "\n".join(own).lower()
        if module in self._covered or wanted.search(self._own[script.path]):
            return True
        if wanted.search(self._shared):
            self._covered.add(module)
        return module in self._covered

    @cached_property
    def _shared(self) -> str:
        skill = self.bundle.skill
        known = skill.catalogue.derive(_manifests_by_folder)
        above = []
        for folder in paths.ancestors(skill.entry):
            if folder not in known:
                names = skill.tree.children(folder)
                wanted = (n for n in names if n.endswith(".py") or _MANIFEST.fullmatch(n))
                known[folder] = [paths.child(folder, name) for name in wanted]
            above += known[folder]
        parts: list[str] = []
        for path in (*skill.files, *above):
            is_manifest = _MANIFEST.fullmatch(paths.name_of(path))
            if (is_manifest or path.endswith(".py")) and (file := skill.catalogue.document(path)):
                parts += [file.text] if is_manifest else _INLINE_METADATA.findall(file.text)
        if skill.document:
            parts.append(skill.frontmatter.string("compatibility"))
            head = skill.document.text[: skill.document.body_start]
            parts += re.findall(r"(?ms)^(?:metadata|dependencies|requires):.*?(?=^\S)", head)
        for page in self.bundle.pages:
            parts += _declaring_lines(page)
            headings = page.markdown.headings
            ends = [*(heading.start for heading in headings[1:]), len(page.text)]
            for heading, end in zip(headings, ends, strict=False):
                if _DECLARING.search(heading.title.lower()):
                    parts.append(page.text[heading.start : end])
        return "\n".join(parts).lower()


def _declaring_lines(document: Document) -> Iterator[str]:
    """Lines about installing, with the list or the continued command that follows them."""
    inside = False
    for line in document.text.lower().replace("\\\n", " ").split("\n"):
        bare = line.strip()
        is_import = bare.startswith(("import ", "from "))
        if not is_import and _DECLARING.search(bare):
            inside = bare.rstrip("*").endswith(":")
            yield bare
        elif inside and bare.startswith(("- ", "* ")):
            yield bare
        elif bare:
            inside = False
