"""Where a .blend file stands in its project, and what it can refer to there."""

import os
import re
import uuid
from pathlib import Path
from typing import Protocol

from . import names
from .names import Dep

_PINNED = re.compile(r'^[^;\n]*\(\s*id\s+"?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})', re.IGNORECASE | re.MULTILINE)


class Project(Protocol):
    file: Dep  # the .blend file, after which its assets are named

    def find(self, path: str) -> Dep | None:
        """Return the file at a root-relative path, in any case, if there is one."""


class Folder:
    """A project on this machine. Its default root is the one that quarry build would take."""

    def __init__(self, blend: Path, root: Path | None = None) -> None:
        blend = Path(os.path.abspath(blend))
        self.root = Path(os.path.abspath(root or marked_root(blend) or blend.parent))
        if not blend.is_relative_to(self.root):
            raise ValueError(f"{blend} is outside the project root {self.root}")
        self.path, self.file = blend, self._identify(blend)

    def find(self, path: str) -> Dep | None:
        found = self.root
        for step in names.fold_path(path).split("/"):
            entries = found.iterdir() if found.is_dir() else ()
            match = next((entry for entry in entries if names.fold_path(entry.name) == step), None)
            if match is None or not self._holds(match):
                return None
            found = match
        return self._identify(found) if found.is_file() else None

    def _holds(self, path: Path) -> bool:
        """Tell whether a path is still under the root once links are followed."""
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.root))

    def _identify(self, file: Path) -> Dep:
        dep, sidecar = names.named(file.relative_to(self.root).as_posix()), file.with_name(file.name + ".meta")
        data = sidecar.read_bytes() if self._holds(sidecar) and sidecar.is_file() else b""
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        pinned = _PINNED.search(data.decode(encoding, errors="replace"))
        return dep._replace(id=uuid.UUID(pinned[1]).bytes) if pinned else dep


def marked_root(file: Path) -> Path | None:
    """Return the nearest folder above a file that has a quarry.project."""
    return next((folder for folder in file.parents if (folder / "quarry.project").is_file()), None)
