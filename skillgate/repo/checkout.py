"""Whether a folder is in a git checkout, which needs no git to tell."""

from pathlib import Path


def checkout_root(folder: Path) -> Path | None:
    """The top of the git checkout that holds `folder`."""
    for top in (folder, *folder.parents):
        marker = top / ".git"
        if marker.is_file() or (marker / "HEAD").exists():
            return top
    return None
