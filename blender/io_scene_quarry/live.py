"""The live link: when to connect, and when to send what."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

import bpy

from . import hub, report
from .mirror import Mirror
from .project import Folder
from .report import ExportError, Problem

_SETTLE = 0.25  # seconds without a change, after which the whole scene is compared
_POLL = 0.5  # seconds between looks at the hub and at the images' files

_BRUSHED = ("SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT")  # modes that change a mesh without always saying so
_LOOKS = (bpy.types.Material, bpy.types.Image, bpy.types.NodeTree)
_POSERS = (bpy.types.Action, bpy.types.Armature, bpy.types.Key)


class Link:
    def __init__(self) -> None:
        self.on = False
        self.status = ""
        self._mirror: Mirror | None = None
        self._scene = 0  # the address of the scene that was sent
        self._busy = False  # exporting causes updates of its own
        self._moved: set[Any] = set()
        self._restyled = False
        self._changed_at: float | None = None  # the time of the latest change, until the whole scene is compared
        self._next_poll = 0.0

    @property
    def connected(self) -> bool:
        return self._mirror is not None

    def switch(self, on: bool) -> None:
        self.on = on
        self.restart()

    def restart(self) -> None:
        """Hang up, which takes the game back to the project's files, and connect again at the next tick."""
        if self._mirror:
            self._mirror.hub.close()
        self._mirror, self._next_poll, self.status = None, 0, ""
        self.forget()

    def forget(self) -> None:
        """Call this when data blocks may all have been replaced, as by an undo."""
        self._moved, self._changed_at = set(), monotonic()
        if self._mirror:
            self._mirror.forget()

    def notice(self, depsgraph: Any) -> None:
        """Note what an evaluation has changed."""
        if not self._mirror or self._busy:
            return
        memo, posed = self._mirror.memo, False
        for update in depsgraph.updates:
            block = update.id.original
            if isinstance(block, bpy.types.Object):
                if update.is_updated_transform:
                    self._moved.add(block)
                if update.is_updated_geometry or not update.is_updated_transform:
                    memo.forget(block)
                    memo.forget(block.data or block)
                    posed |= update.is_updated_geometry
            elif isinstance(block, bpy.types.Mesh) and not update.is_updated_geometry:
                continue  # one of its materials has changed
            else:
                memo.forget(block.user if isinstance(block, bpy.types.Key) else block)
                self._restyled |= isinstance(block, _LOOKS)
                posed |= isinstance(block, _POSERS)
        for action in bpy.data.actions if posed else ():
            memo.forget(action)
        self._changed_at = monotonic()

    def tick(self) -> None:
        """Do what is due. Call it often."""
        now = monotonic()
        polls = now >= self._next_poll
        if polls:
            self._next_poll = now + _POLL
            self._connect()
        if not self._mirror:
            return
        settled = self._changed_at is not None and now - self._changed_at >= _SETTLE
        if polls:
            with suppress(ReferenceError):
                self._restyled |= self._mirror.check_images(painted=False)
        if settled and not _is_playing():
            self._send(whole=True, painted=bpy.context.mode == "PAINT_TEXTURE")
        elif self._moved or self._restyled:
            self._send(whole=False, painted=False)

    def flush(self) -> None:
        """Send every change now."""
        self._connect()
        self._send(whole=True, painted=True)

    def _connect(self) -> None:
        file = Path(bpy.data.filepath)
        file = file.parent.resolve() / file.name
        if self._mirror and self._mirror.hub.is_open() and self._mirror.project.path == file:
            return
        if self._mirror:
            self.restart()
        if not bpy.data.filepath:
            self.status = "Save this file in your project"
        elif found := hub.connect(file):
            self._mirror, self._changed_at = Mirror(found, Folder(file, found.root)), -_SETTLE
            self.status = f"Linked to {found.root.name}"
        else:
            self.status = "Waiting for quarry watch"

    def _send(self, whole: bool, painted: bool) -> None:
        mirror = self._mirror
        if not mirror:
            return
        with self._exporting(mirror):
            moved, self._moved = self._moved, set()
            restyled, self._restyled = self._restyled, False
            try:
                if (painted and mirror.check_images(painted=True)) or restyled:
                    mirror.send_looks()
                if not whole:
                    mirror.send_moves(moved)
            except ReferenceError:  # a block has been deleted
                self.forget()
            if whole:
                self._changed_at = None
                if (obj := bpy.context.view_layer.objects.active) and obj.mode in _BRUSHED:
                    mirror.memo.forget(obj)
                    mirror.memo.forget(obj.data)
                report.latest[:] = mirror.send_all()

    @contextmanager
    def _exporting(self, mirror: Mirror) -> Iterator[None]:
        """Turn a failure into a report, and ignore the updates that exporting causes."""
        bpy.context.view_layer.update()
        if self._scene != bpy.context.scene.as_pointer():
            self._scene = bpy.context.scene.as_pointer()
            self.forget()
        self._busy = True
        try:
            yield
        except ExportError as error:
            report.latest[:] = error.problems
            mirror.forget()
        except hub.Refusal as refusal:
            report.latest[:] = [Problem("The live link", str(refusal), True)]
        except OSError:
            self.restart()
        finally:
            bpy.context.view_layer.update()
            self._busy = False


def _is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


link = Link()
