"""A session's private folder: the CLI's home, and our note of where the session stands."""

import json
import os
import shutil
import stat
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path

ATTACHMENTS = "attachments"


@dataclass(frozen=True, slots=True)
class Bookmark:
    basis: str
    """The session goes on only while this stays the same."""
    session_id: str
    turn: int


class Home:
    """The CLI sees only the folders `home` and `tmp` in it, so it cannot change the bookmark."""

    def __init__(self, private: Path) -> None:
        self.private = private
        self.folder = private / "home"
        self._bookmark = private / "session.json"

    def open(self, basis: str) -> Bookmark | None:
        """The session to resume. With none, the folder starts empty."""
        bookmark = Bookmark(**json.loads(self._bookmark.read_bytes())) if self._bookmark.exists() else None
        self.private.mkdir(parents=True, exist_ok=True)
        if bookmark is None or bookmark.basis != basis:
            bookmark = None
            self.close(keep=(), bookmark=None)
        for name in ("home", "tmp"):
            (self.private / name).mkdir(exist_ok=True)
        return bookmark

    def write(self, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            path = self.folder / name
            # An earlier turn's shell may have left a file where a folder belongs, or the reverse.
            for parent in path.relative_to(self.folder).parents:
                if (self.folder / parent).is_file():
                    (self.folder / parent).unlink()
            if path.is_dir():
                shutil.rmtree(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def close(self, *, keep: Sequence[str], bookmark: Bookmark | None) -> None:
        """Leaves only regular files that match: no caches, logs or links, and no settings that a shell wrote."""
        patterns = [f"home/{pattern}" for pattern in (*keep, f"{ATTACHMENTS}/*")] if bookmark else []
        _prune(self.private, "", patterns)
        if bookmark:
            self._bookmark.write_text(json.dumps(asdict(bookmark)))


def _prune(folder: Path, prefix: str, patterns: Sequence[str]) -> bool:
    """Whether anything is left."""
    left = False
    folder.chmod(stat.S_IRWXU)
    for entry in list(os.scandir(folder)):
        name = prefix + entry.name
        if entry.is_dir(follow_symlinks=False):
            if _prune(Path(entry.path), f"{name}/", patterns):
                left = True
            else:
                os.rmdir(entry.path)
        elif entry.is_file(follow_symlinks=False) and any(fnmatchcase(name, pattern) for pattern in patterns):
            left = True
        else:
            os.unlink(entry.path)
    return left
