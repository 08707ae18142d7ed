"""The exporter's front door."""

from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from . import pak
from .assets import Assets, Memo
from .draft import Draft
from .project import Folder, Project
from .report import Problem
from .scenes import Scenes
from .selection import Selection


class Export(NamedTuple):
    drafts: list[Draft]  # each after those that it needs, so the file's own scene is last
    warnings: list[Problem]


def gather(project: Project, tangents: bool = True, memo: Memo | None = None) -> Export:
    """Convert the current scene, or raise an ExportError. The only change to the file is that its data gets IDs."""
    assets = Assets(bpy.context.scene, project, memo or Memo(), tangents)
    chosen = Selection(bpy.context.view_layer)
    with chosen.evaluated() as assets.depsgraph, np.errstate(all="ignore"):  # what is not finite gets reported
        try:
            Scenes(assets, chosen).add_all()
        finally:
            assets.scratch.close()
    assets.report.check()
    return Export(list(assets.drafts.values()), list(assets.report.problems))


def export(path: str | Path, root: str | Path | None = None, tangents: bool = True) -> Export:
    """Write the current scene as a pak.

    Its assets are named after the .blend file's path from root. A file that is not saved yet goes by the pak's name.
    On an ExportError, an OSError or a ValueError, whatever is at path stays as it was.
    """
    path = Path(path)
    if path.is_file() and path.suffix.lower() != ".pak":
        with path.open("rb") as file:
            if file.read(len(pak.MAGIC)) not in (pak.MAGIC, b""):
                raise ValueError(f"{path} is not a pak, and would be overwritten: choose another name")
    project = Folder(Path(bpy.data.filepath or path.with_suffix(".blend")), Path(root) if root else None)
    result = gather(project, tangents)
    pak.save(path, result.drafts, project.file)
    return result
