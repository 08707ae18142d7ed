"""Exporting for quarry build, whose side of this is package loaders/blend.

The build lends its project's files by copying them into a folder of ours. So it knows all that the export has read,
and that need not even be on this machine.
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

    def ask(self, what: str, text: str = "", origin: str = "") -> Any:
        line = json.dumps({"what": what, "text": text, "origin": origin})
        os.write(1, f"\n{self._mark}{line}\n".encode())
        return json.loads(sys.stdin.buffer.readline())

    def find(self, path: str) -> Dep | None:
        file = self.ask("find", path).get("file")
        return _dep(file) if file else None

    def fetch(self, what: str, written: str, library: Any = None) -> str:
        """Return the path of a copy of the file that the .blend file or a library names, or nothing."""
        origin = _place(library) if library else ""
        return str(self.ask(what, written.removeprefix("//"), origin).get("copy", ""))


def main(mark: str) -> None:
    build = Build(mark)
    withheld = Withheld(build.output.with_name("withheld"))
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(lambda *_: withheld.take()))
    try:
        _open(build, withheld)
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


def _open(build: Build, withheld: Withheld) -> None:
    """Open the file with the project's copies of its libraries, and of theirs."""
    copies: dict[str, str] = {}  # by where Blender looks
    known = None
    while known != len(copies):  # opening it again is the surest way to link what has just arrived
        known = len(copies)
        bpy.ops.wm.open_mainfile(filepath=str(build.path), load_ui=False, use_scripts=False)
        while astray := _fetch_libraries(build, copies):
            astray.filepath = copies[_place(astray)]
            astray.reload()
            withheld.take()


def _fetch_files(build: Build, withheld: Withheld) -> None:
    fetched = False
    for holder, field, written in withheld.needed():
        setattr(holder, field, build.fetch("file", written, holder.id_data.library))
        fetched = True
    for obj in bpy.data.objects if fetched else ():  # texts and modifiers have been evaluated without the files
        obj.update_tag(refresh={"DATA"})


def _fetch_libraries(build: Build, copies: dict[str, str]) -> Any:
    """Fetch the libraries, up to one whose copy is not where Blender looks. Return that one."""
    for library in bpy.data.libraries:
        place = _place(library)
        if library.packed_file or place in copies.values():
            continue
        if place not in copies:
            copies[place] = build.fetch("library", library.filepath, _linker(library))
        if copies[place] != place:
            return library
    return None


def _place(library: Any) -> str:
    linker = _linker(library)
    return str(os.path.normpath(bpy.path.abspath(library.filepath, start=linker and os.path.dirname(_place(linker)))))


def _linker(library: Any) -> Any:
    """Return the library to which another's path is relative, or None for the file itself."""
    is_indirect = library.parent and all(block.is_library_indirect for block in library.users_id)
    return library.parent if is_indirect else None


def _dep(fields: dict[str, str]) -> Dep:
    return Dep(uuid.UUID(fields["id"]).bytes, fields["name"])
