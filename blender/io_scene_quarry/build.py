"""Exporting for quarry build, whose side of this is package loaders/blend.

The build lends its project's files by copying them into a folder of ours. So it knows all that the export has read,
and that need not even be on this machine. In the copy of a .blend file, each library already has a path in that folder.
"""

import json
import os
import sys
import uuid
from pathlib import Path
from typing import Any

import bpy

from . import pak
from .export import gather, object_mode
from .names import Dep
from .paths import Withheld
from .report import ExportError, printable


class Build:
    """The program that started Blender, as a Project. It reads the lines that start with mark, and answers each."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        job = self.ask("job")
        self.file, self.path, self.output = _dep(job["file"]), Path(job["copy"]), Path(job["output"])

    def ask(self, what: str, text: str = "", library: Any = None) -> Any:
        """Return the answer. If text is a path, library is what it stands in, or None for the file itself."""
        line = json.dumps({"what": what, "text": text, "origin": library.filepath if library else ""})
        os.write(1, f"\n{self._mark}{line}\n".encode())
        return json.loads(sys.stdin.buffer.readline())

    def find(self, path: str) -> Dep | None:
        file = self.ask("find", path).get("file")
        return _dep(file) if file else None

    def fetch(self, written: str, library: Any) -> str:
        """Return the path of a copy of the file that the .blend file or a library names, or nothing."""
        return str(self.ask("file", written.removeprefix("//"), library).get("copy", ""))


def main(mark: str) -> None:
    build = Build(mark)
    withheld = Withheld(build.output.with_name("withheld"))
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(lambda *_: _withhold(build, withheld)))
    try:
        _open(build)
    except RuntimeError as error:
        cause = printable(str(error).removeprefix("Error: ").strip())
        build.ask("fail", f"Blender {bpy.app.version_string} cannot open it: {cause}")
        return
    _fetch_files(build, withheld)
    try:
        with object_mode():
            assets = gather(build)
    except ExportError as error:
        build.ask("fail", str(error))
        return
    for problem in assets.report.problems:
        build.ask("warn", str(problem))
    for group, node in sorted(withheld.muted):
        build.ask("warn", f"the node {node!r} of {group!r} imports a file, which a build leaves out: apply it")
    if bpy.app.autoexec_fail:
        build.ask("warn", f"a build runs none of its Python: {bpy.app.autoexec_fail_message}")
    with build.output.open("wb") as file:
        pak.write(file, assets.drafts.values(), build.file)


def _withhold(build: Build, withheld: Withheld) -> None:
    try:
        withheld.take()
    except Exception as error:  # Blender would go on, with the paths that are left
        build.ask("fail", f"Blender cannot be kept from the files that it names: {printable(str(error))}")


def _open(build: Build) -> None:
    """Open the file, and again for as long as the build has brought libraries that were missing."""
    while build.ask("news").get("open"):
        bpy.ops.wm.open_mainfile(filepath=str(build.path), load_ui=False, use_scripts=False)
        for library in filter(_is_read, bpy.data.libraries):
            build.ask("library", library.filepath, library.parent)


def _is_read(library: Any) -> bool:
    """Tell whether Blender reads a library's file. Since version 5, linked data may be packed into archives."""
    if getattr(library, "is_archive", False):
        return False
    return not getattr(library, "archive_libraries", None) or bool(library.users_id)


def _fetch_files(build: Build, withheld: Withheld) -> None:
    fetched = False
    for holder, field, written in withheld.needed():
        setattr(holder, field, build.fetch(written, holder.id_data.library))
        fetched = True
    for obj in bpy.data.objects if fetched else ():  # texts and modifiers have been evaluated without the files
        obj.update_tag(refresh={"DATA"})


def _dep(fields: dict[str, str]) -> Dep:
    return Dep(uuid.UUID(fields["id"]).bytes, fields["name"])
