"""A scene in which copies are posed, so that the artist's objects, frame and unkeyed changes are never touched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy


class Scratch:
    def __init__(self, original: Any) -> None:
        self._original = original
        self._scene: Any = None
        self._made: list[Any] = []
        self._meshes: list[Any] = []

    @contextmanager
    def copies(self, objects: Sequence[Any]) -> Iterator[list[Any]]:
        """Lend copies of objects, which are all that is in the scene, with their own data where that has to change."""
        if self._scene is None:
            self._scene = bpy.data.scenes.new("Quarry")
            for setting in ("fps", "fps_base", "use_simplify", "simplify_subdivision"):
                setattr(self._scene.render, setting, getattr(self._original.render, setting))
            self._made.append(self._scene)
        copies = []
        for obj in objects:
            obj.update_from_editmode()
            copies.append(obj.copy())
            self._made.append(copies[-1])
            if shape_keys(obj):
                copies[-1].data = obj.data.copy()
                self._meshes.append(copies[-1].data)
            elif obj.type == "ARMATURE" and obj.data.pose_position == "REST":  # in which no action would move it
                copies[-1].data = obj.data.copy()
                copies[-1].data.pose_position = "POSE"
                self._made.append(copies[-1].data)
            self._scene.collection.objects.link(copies[-1])
        yield copies
        for copy in copies:
            self._scene.collection.objects.unlink(copy)

    def evaluate(self, frame: float | None = None) -> Any:
        """Return the dependency graph at a frame, or at the artist's. Unlike a view layer's, it writes nothing back."""
        frame = self._original.frame_float if frame is None else frame
        self._scene.frame_set(int(frame // 1), subframe=frame % 1)
        return self._scene.view_layers[0].depsgraph

    def close(self) -> None:
        if self._made:
            bpy.data.batch_remove(self._made)
        for mesh in self._meshes:  # batch_remove would leave their shape keys behind
            bpy.data.meshes.remove(mesh)


def shape_keys(obj: Any) -> Any:
    """Return an object's relative shape keys, if it has any beyond the basis."""
    keys = obj.data.shape_keys if obj.type == "MESH" else None
    return keys if keys and keys.use_relative and len(keys.key_blocks) > 1 else None
