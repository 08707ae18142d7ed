"""What the add-on does when Blender loads, saves, evaluates or idles."""

from pathlib import Path
from typing import Any

import bpy
from bpy.app import handlers

from . import identity, project, report
from .live import link

_TICK = 1 / 60  # seconds


def _keep_ids() -> None:
    """Give IDs to the data of a file that is meant for Quarry, and leave any other file alone."""
    in_project = bpy.data.filepath and project.marked_root(Path(bpy.data.filepath))
    if in_project or any(identity.PROPERTY in obj for obj in bpy.data.objects):
        identity.assign()


@handlers.persistent
def _loaded(*_: Any) -> None:
    identity.forget()
    report.latest.clear()
    link.restart()
    _keep_ids()


@handlers.persistent
def _saving(*_: Any) -> None:
    _keep_ids()


@handlers.persistent
def _saved(*_: Any) -> None:
    _keep_ids()  # only now is it known that a new file is in a project
    if link.on:
        link.flush()


@handlers.persistent
def _evaluated(_scene: Any, depsgraph: Any) -> None:
    link.notice(depsgraph)


@handlers.persistent
def _undone(*_: Any) -> None:
    _keep_ids()  # the step may be older than they are
    link.forget()


def _tick() -> float:
    before = link.status, list(report.latest)
    try:
        link.tick()
    except Exception:  # Blender ends a timer that raises, so the panel must not say that the link is on
        link.switch(False)
        raise
    if before != (link.status, report.latest):
        for area in (area for window in bpy.context.window_manager.windows for area in window.screen.areas):
            area.tag_redraw()
    return _TICK


def switch_link(on: bool) -> None:
    link.switch(on)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    if on:
        bpy.app.timers.register(_tick, persistent=True)


_HANDLERS = {
    "load_post": _loaded, "save_pre": _saving, "save_post": _saved, "depsgraph_update_post": _evaluated,
    "frame_change_post": _evaluated, "undo_post": _undone, "redo_post": _undone,
}  # fmt: skip


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).append(handler)


def unregister() -> None:
    switch_link(False)
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).remove(handler)
