"""`skillgate verify`"""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from skillgate import __version__
from skillgate.cli.arguments import add_unconfined, refuse_unconfined_in_ci
from skillgate.config.loader import Overrides
from skillgate.config.settings import CONFIG_FILES
from skillgate.engine.inputs import input_files, without_files
from skillgate.engine.workspace import Workspace
from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.shard import Shard
from skillgate.model.vocabulary import FREE_TIERS, Profile, Target, Tier
from skillgate.model.wording import counted, listed, one_line
from skillgate.pipeline import Options, evaluate
from skillgate.repo.change import read_change
from skillgate.repo.checkout import checkout_root
from skillgate.repo.commit_tree import CommitTree
from skillgate.repo.digest import file_digests
from skillgate.repo.folder_tree import FolderTree
from skillgate.repo.git import Git
from skillgate.report import verification
from skillgate.report.bundle import FILES, RECEIPT
from skillgate.report.json_text import Json
from skillgate.report.receipt import results_of
from skillgate.report.signing import take_key_variable
from skillgate.report.terminal import inert

_NAMED = 20
_MISMATCH = 1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit codes: 0 all matches, 1 something does not, 2 bad usage."
    parser.add_argument("receipt", type=Path, metavar="RECEIPT", help="the file, or its folder")
    parser.add_argument(
        "--root", type=Path, metavar="DIR", help="the repository to compare (default: this one)"
    )
    parser.add_argument(
        "--public-key",
        type=Path,
        metavar="FILE",
        help="refuse a receipt that this key did not sign",
    )
    parser.add_argument(
        "--rerun", action="store_true", help="run the free tiers again and compare the results"
    )
    parser.add_argument(
        "--no-artefacts", action="store_true", help="do not look for the reports beside the receipt"
    )
    add_unconfined(parser)


def run(arguments: argparse.Namespace) -> int:
    take_key_variable()
    refuse_unconfined_in_ci(arguments)
    path = arguments.receipt / RECEIPT if arguments.receipt.is_dir() else arguments.receipt
    key = _expected_key(arguments.public_key)
    try:
        receipt = verification.read_receipt(path)
    except verification.EditedError as error:
        _say("EDITED", "receipt", str(error))
        print("\nNOT VERIFIED  The receipt was edited after it was written.")
        return _MISMATCH
    _say("ok", "receipt", receipt["digest"])
    passes = [_check_signature(receipt, key)]
    workspace = _open(arguments.root or _find_root(receipt, path), receipt)
    workspace = without_files(workspace, path.parent, FILES)
    passes += _check_inputs(receipt, workspace)
    if arguments.no_artefacts:
        _say("not run", "artefacts", "not asked for")
    else:
        changes = verification.artefact_differences(receipt, path.parent)
        passes.append(
            _compare("artefacts", changes, counted(len(receipt["artefacts"]["files"]), "report"))
        )
    if arguments.rerun:
        passes.append(_rerun(receipt, workspace, arguments.unconfined))
    else:
        _say("not run", "results", "`--rerun` runs the free tiers again")
    results = receipt["results"]
    claim = f"{results['verdict']} for {counted(len(results['skills']), 'skill')}"
    if all(passes):
        print(f"\nVERIFIED  The receipt records {claim}.")
        return 0
    print(f"\nNOT VERIFIED  Do not rely on the {claim} that the receipt records.")
    return _MISMATCH


def _say(status: str, part: str, remark: str) -> None:
    print(inert(f"{status:<8} {part:<14} {one_line(remark)}"))


def _compare(part: str, differences: Iterable[str], remark: str) -> bool:
    found = list(differences)
    _say("CHANGED" if found else "ok", part, found[0] if found else remark)
    for difference in found[1:_NAMED]:
        _say("", "", difference)
    if len(found) > _NAMED:
        _say("", "", f"and {len(found) - _NAMED:,} more")
    return not found


def _expected_key(path: Path | None) -> str | None:
    if path is None:
        return None
    from skillgate.report.ed25519 import public_key, read_key_file

    return public_key(read_key_file(path), f"`{path}`")


def _check_signature(receipt: Json, key: str | None) -> bool:
    if problem := verification.signature_problem(receipt, key):
        _say("REFUSED", "signature", problem)
    elif key:
        _say("ok", "signature", "made with the expected key")
    elif "signature" in receipt:
        _say("not run", "signature", "signed, but only `--public-key` shows by whom")
    else:
        _say("none", "signature", "anyone could have written this receipt")
    return not problem


def _find_root(receipt: Json, path: Path) -> Path:
    """The nearest folder that holds a recorded file: from here, or else from the receipt."""
    here = Path.cwd()
    for folder in (here, *here.parents, *path.resolve().parents):
        is_root = checkout_root(folder) in (folder, None)
        if is_root and any(os.path.lexists(folder / name) for name in receipt["tree"]["files"]):
            return folder
    return checkout_root(here) or here


def _open(root: Path, receipt: Json) -> Workspace:
    if not root.is_dir():
        raise UsageError(f"`{root}` is not a folder. Give `--root` the repository's top folder.")
    root = root.resolve()
    settings, base = receipt["configuration"], receipt["tree"]["base"]
    paths, search = tuple(settings["paths"]), tuple(settings["search"])
    git = Git(root) if checkout_root(root) == root else None
    workspace = Workspace(root, FolderTree(root, git, paths), paths, search, git)
    if base is None or git is None or git.commit(base) is None:
        return workspace
    return replace(workspace, base_tree=CommitTree(git, base), change=read_change(git, base, None))


def _overrides(receipt: Json) -> Overrides:
    settings = receipt["configuration"]
    profile = Profile(settings["profile"]) if settings["profile"] else None
    return Overrides(profile, tuple(map(Target, settings["targets"])))


def _check_inputs(receipt: Json, workspace: Workspace) -> list[bool]:
    files, settings = receipt["tree"]["files"], receipt["configuration"]["files"]
    skills = [skill["path"] for skill in receipt["results"]["skills"]]
    now = input_files(workspace, _overrides(receipt), skills, files)
    changed_settings = verification.file_differences(
        settings, file_digests(workspace.tree, CONFIG_FILES)
    )
    return [
        _compare("tree", verification.file_differences(files, now), counted(len(files), "file")),
        _compare("configuration", changed_settings, listed(settings) or "the defaults"),
    ]


def _rerun(receipt: Json, workspace: Workspace, unconfined: bool) -> bool:
    """Tests run unconfined only if this command is told so, whatever the receipt says."""
    settings, base = receipt["configuration"], receipt["tree"]["base"]
    if base and workspace.base_tree is None:
        raise UsageError(f"`--rerun` needs the base, commit {base}, in this clone. Fetch it.")
    tiers = tuple(map(Tier, settings["tiers"]))
    if paid := [tier for tier in tiers if tier not in FREE_TIERS]:
        raise UsageError(f"`--rerun` repeats only free tiers, and this run had {listed(paid)}.")
    options = Options(tiers, _overrides(receipt), unconfined, lambda: bool(settings["waived"]))
    if "shard" in settings:
        options = replace(options, shard=Shard.parse(str(settings["shard"])))
    try:
        results = results_of(evaluate(workspace, options))
    except UsageError as error:
        return _compare("results", [str(error)], "")
    same = f"{listed(tiers)} gave the same results again"
    passed = _compare("results", verification.result_differences(receipt["results"], results), same)
    if not passed and receipt["version"] != __version__:
        _say("", "", f"skillgate {receipt['version']} wrote the receipt; this is {__version__}")
    if settings["waived"]:
        _say("", "", "that the change's own suppressions were waived is the receipt's word")
    return passed
