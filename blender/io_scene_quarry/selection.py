"""Which objects an export takes, and which of them are hidden."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from . import custom, instances

Members = dict[Any, bool]  # objects, and whether each is hidden


class Selection:
    """The objects of a view layer, and those of each collection that they instance, however deep."""

    def __init__(self, view_layer: Any) -> None:
        self.view_layer = view_layer
        self._disabled: dict[Any, None] = {}  # the objects and collections that Blender does not evaluate
        self.scene = self._gather(view_layer.layer_collection, {}, False)
        self.prefabs: dict[Any, Members] = {}
        for members in (pending := [self.scene]):
            for collection in map(instanced, members):
                if collection and collection not in self.prefabs:
                    self.prefabs[collection] = self._gather(collection, {}, False)
                    pending.append(self.prefabs[collection])
        self.objects = {obj: None for members in pending for obj in members}
        self.instancers = {obj for obj in self.objects if instances.generates(obj) and not stand_in(obj)}

    def _gather(self, holder: Any, members: Members, hidden: bool) -> Members:
        """Add the objects under a collection, or under a view layer's use of one."""
        collection = getattr(holder, "collection", holder)
        if collection.hide_viewport:
            self._disabled[collection] = None
        for obj in collection.objects:
            if obj.hide_viewport:
                self._disabled[obj] = None
            members[obj] = (hidden or obj.hide_render or obj.hide_viewport) and members.get(obj, True)
        for child in holder.children:
            if not getattr(child, "exclude", False):
                inner = getattr(child, "collection", child)
                self._gather(child, members, hidden or inner.hide_render or inner.hide_viewport)
        return members

    @contextmanager
    def evaluated(self) -> Iterator[Any]:
        """Lend a dependency graph that has all the objects, and that lists the instances of each instancer."""
        top = self.view_layer.layer_collection.collection.objects
        with ExitStack() as undo:
            for block in self._disabled:
                block.hide_viewport = False
                undo.callback(setattr, block, "hide_viewport", True)
            for obj in self.instancers:
                if obj not in self.scene:
                    top.link(obj)
                    undo.callback(top.unlink, obj)
                elif obj.hide_get():
                    obj.hide_set(False)
                    undo.callback(obj.hide_set, True)
            yield bpy.context.evaluated_depsgraph_get()


def stand_in(obj: Any) -> str:
    """Return the asset that an object stands for, or nothing."""
    return custom.text(obj, custom.ASSET)


def instanced(obj: Any) -> Any:
    """Return the collection that an object instances, or None."""
    return obj.instance_collection if obj.instance_type == "COLLECTION" and not stand_in(obj) else None
