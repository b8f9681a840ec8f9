"""Git, run so that a repository's own settings start no program."""

import os
import stat
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from skillgate.model.errors import UsageError
from skillgate.model.limits import MAX_LISTING_BYTES, MIB

_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.quotePath=false")
# Git then streams a large blob instead of holding it, and maps packs a part at a time.
_FRUGAL = ("core.bigFileThreshold=16m", "core.packedGitWindowSize=32m", "core.packedGitLimit=256m")
# A hook that starts us sets these for its own repository, which need not be the one we read.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_READ_BY_GIT = (".gitignore", ".gitattributes", ".gitmodules")


class GitError(UsageError):
    """Git refused, in the words that the message repeats."""


class Git:
    def __init__(self, root: Path, *, any_owner: bool = False) -> None:
        """`any_owner` is for a container, where another user owns the mounted checkout."""
        self.root = root
        self._settings = (*_SETTINGS, f"safe.directory={root}") if any_owner else _SETTINGS

    def command(self, *args: str) -> list[str]:
        settings = [word for setting in (*self._settings, *_FRUGAL) for word in ("-c", setting)]
        return ["git", "-C", str(self.root), "--literal-pathspecs", *settings, *args]

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        return {**kept, **quiet, "GIT_NO_REPLACE_OBJECTS": "1", **(extra or {})}

    def run(
        self, *args: str, env: Mapping[str, str] | None = None, timeout: float | None = None
    ) -> bytes:
        try:
            with self._started(args, env) as process:
                out, err = process.communicate(timeout=timeout) if timeout else self._wait(process)
        except subprocess.TimeoutExpired:
            raise GitError(f"`git {args[0]}` gave no answer in {timeout} seconds.") from None
        if process.returncode:
            said = " ".join(err.decode(errors="replace").split())
            raise GitError(f"`git {args[0]}` failed: {said or f'exit code {process.returncode}'}")
        return out

    @contextmanager
    def _started(
        self, args: tuple[str, ...], env: Mapping[str, str] | None, errors: int = subprocess.PIPE
    ) -> "Iterator[subprocess.Popen[bytes]]":
        try:
            process = subprocess.Popen(
                self.command(*args),
                env=self.environment(env),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except FileNotFoundError:
            raise GitError(
                "This is a git repository, but git is not installed. Install it."
            ) from None
        with process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise

    def _wait(self, process: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
        """Git would wait for ever on a FIFO that has the name of one of its own files."""
        patience = 1
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=patience)
            if fifo := _awaited_fifo(self.root):
                raise GitError(f"`{fifo}` is not a regular file, and git waits on it. Remove it.")
            patience *= 2

    def fields(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args)).split("\0")[:-1]

    def listing(self, commit: str) -> list[str]:
        """`ls-tree`'s rows, with a bound: a few trees that repeat can list a billion paths."""
        args = ("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
        with self._started(args, None, subprocess.DEVNULL) as process:
            assert process.stdout
            rows = process.stdout.read(MAX_LISTING_BYTES + 1)
        if len(rows) > MAX_LISTING_BYTES:
            raise GitError(
                f"Commit {commit[:12]} has too many files: their list is longer than "
                f"{MAX_LISTING_BYTES // MIB} MiB."
            )
        if process.returncode:
            raise GitError(f"This clone lacks some folders of commit {commit[:12]}. Fetch it.")
        return os.fsdecode(rows).split("\0")[:-1]

    def commit(self, ref: str) -> str | None:
        """The full id of the commit that `ref` names, if this clone has it."""
        try:
            args = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
            return self.run(*args).decode().strip()
        except GitError:
            self.run("rev-parse", "--git-dir")  # If git itself is at fault, this says how.
            return None

    def merge_base(self, ref: str) -> str:
        commit = self.commit(ref)
        if commit is None:
            raise UsageError(
                f"The base `{ref}` is not a commit in this clone. Check its spelling, or fetch it."
            )
        if self.commit("HEAD") is None:
            raise UsageError("This branch has no commit yet. Leave out `--base`, or commit first.")
        try:
            return self.run("merge-base", commit, "HEAD").decode().strip()
        except GitError:
            raise UsageError(
                f"`{ref}` and HEAD share no commit in this clone. "
                "If it is shallow, run `git fetch --unshallow`."
            ) from None


def _awaited_fifo(root: Path) -> Path | None:
    """A FIFO opens for writing without a wait only while something is trying to read it."""
    for folder, folders, names in os.walk(root):
        folders[:] = (name for name in folders if name != ".git")
        for path in (Path(folder, name) for name in _READ_BY_GIT if name in names):
            with suppress(OSError):
                if stat.S_ISFIFO(path.lstat().st_mode):
                    os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))
                    return path.relative_to(root)
    return None
