"""The exporter's front door."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

from . import identity, pak
from .assets import Assets, Memo
from .project import Folder, Project
from .scenes import Scenes
from .selection import Selection


def gather(project: Project, all_tangents: bool = False, memo: Memo | None = None) -> Assets:
    """Convert the current scene, or raise an ExportError. The only change to the file is that its data gets IDs."""
    assets = Assets(bpy.context.scene, project, memo or Memo(), all_tangents, identity.assign())
    chosen = Selection(bpy.context.view_layer)
    with chosen.evaluated() as assets.depsgraph, np.errstate(all="ignore"):  # what is not finite gets reported
        try:
            Scenes(assets, chosen).add_all()
        finally:
            assets.scratch.close()
    assets.report.check()
    return assets


@contextmanager
def object_mode() -> Iterator[None]:
    """Leave a mode in which Blender skips modifiers, or holds back new bones, and return to it afterwards."""
    active = bpy.context.view_layer.objects.active
    mode = active.mode if active else "OBJECT"
    if mode in ("OBJECT", "POSE") or not bpy.ops.object.mode_set.poll():
        yield
        return
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        bpy.ops.object.mode_set(mode=mode)


def export(path: str | Path, root: str | Path | None = None, all_tangents: bool = False) -> Assets:
    """Write the current scene as a pak.

    Its assets are named after the .blend file's path from root. A file that is not saved yet goes by the pak's name.
    On an ExportError, an OSError or a ValueError, whatever is at path stays as it was.
    """
    path = Path(path)
    if path.is_file() and path.resolve().suffix.lower() != ".pak":  # of what a link leads to
        with path.open("rb") as file:
            if file.read(len(pak.MAGIC)) not in (pak.MAGIC, b""):
                raise ValueError(f"{path} is not a pak, and would be overwritten: choose another name")
    project = Folder(Path(bpy.data.filepath or path.with_suffix(".blend")), Path(root) if root else None)
    with object_mode():
        assets = gather(project, all_tangents)
    pak.save(path, assets.drafts.values(), project.file)
    return assets
