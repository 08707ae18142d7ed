"""Keeps Blender, during a build, from the files that a .blend file names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy


class Withheld:
    """The paths that have been replaced, each by one in a folder that holds nothing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[str, str] = {}  # by replacement
        self.muted: set[tuple[str, str]] = set()  # the names of a node group and of a node in it

    def take(self) -> None:
        """Replace the paths of all that is open. As a load_post handler, this comes before anything is evaluated."""
        for holder, field in _fields():
            if not (getattr(holder, "packed_file", None) or getattr(holder, "source", "") == "GENERATED"):
                self._replace(holder, field.identifier)
            elif not (isinstance(holder, bpy.types.Image) and field.identifier == "filepath"):  # that would reload it
                setattr(holder, field.identifier, "")  # a movie is read from the disk even if it is packed
        for holder in _holders():
            if isinstance(holder, bpy.types.PointCache):
                self._replace(holder, "filepath")  # even if it is empty, which means the top of the disk
                holder.name = ""  # its files' names start with this, slashes and all
        self._take_displacements()
        for image in bpy.data.images:
            if image.is_multiview and image.source != "VIEWER":
                _drop_views(image)
        for tree in bpy.data.node_groups:
            for node in tree.nodes:
                if node.bl_idname.startswith("GeometryNodeImport") and not node.mute:  # others may compute its path
                    node.mute = True
                    self.muted.add((tree.name, node.name))

    def needed(self) -> Iterator[tuple[Any, str, str]]:
        """Yield the holder, the field and the former path of each single file that an export may depend on."""
        for holder, field in _fields():
            is_one = getattr(holder, "source", "FILE") == "FILE" and field.subtype == "FILE_PATH"
            is_shape = not isinstance(holder, (bpy.types.Sound, bpy.types.MovieClip))
            written = self._written.get(getattr(holder, field.identifier))
            if written and is_one and is_shape and holder.id_data.users:
                yield holder, field.identifier, written

    def _replace(self, holder: Any, name: str) -> None:
        if (written := getattr(holder, name)) not in self._written:
            replacement = str(self._folder / str(len(self._written)))
            self._written[replacement] = written
            setattr(holder, name, replacement)

    def _take_displacements(self) -> None:
        """Replace the path that a mesh keeps from a Multires modifier, and that only such a modifier shows."""
        empty = bpy.data.meshes.new("Quarry")
        probe = bpy.data.objects.new("Quarry", empty)
        modifier = probe.modifiers.new("Quarry", "MULTIRES")
        for mesh in bpy.data.meshes:
            probe.data = mesh
            if modifier.is_external:
                self._replace(modifier, "filepath")
        bpy.data.batch_remove([probe, empty])


def _drop_views(image: Any) -> None:
    """Leave a stereo image one view. Each has a path of its own, which Python cannot reach."""
    source, path = image.source, image.filepath
    packed = image.packed_file and image.packed_file.data
    image.source = "GENERATED"  # Blender drops the views only of an image that it has loaded
    image.use_multiview = False
    if image.is_multiview:
        raise RuntimeError(f'image "{image.name}" keeps its views')
    image.source, image.filepath_raw = source, path
    if packed:
        image.pack(data=packed, data_len=len(packed))


def _fields() -> Iterator[tuple[Any, Any]]:
    """Yield each field that holds a path, with what it is a field of."""
    known: dict[type, list[Any]] = {}
    for holder in _holders():
        if holder is None:
            continue
        if type(holder) not in known:
            fields = holder.bl_rna.properties
            known[type(holder)] = [f for f in fields if f.subtype in ("FILE_PATH", "DIR_PATH") and not f.is_readonly]
        for field in known[type(holder)]:
            if getattr(holder, field.identifier) not in ("", "<builtin>"):
                yield holder, field


def _holders() -> Iterator[Any]:
    """Yield all that reads or writes files when a scene is evaluated, and some None."""
    data = bpy.data
    yield from (*data.images, *data.fonts, *data.volumes, *data.movieclips, *data.sounds)
    for image in data.images:
        yield from image.packed_files
    for cache in data.cache_files:
        yield from (cache, *cache.layers)
    for scene in data.scenes:
        yield getattr(scene.rigidbody_world, "point_cache", None)
    for obj in data.objects:
        for modifier in obj.modifiers:
            surfaces = getattr(getattr(modifier, "canvas_settings", None), "canvas_surfaces", ())
            parts = [getattr(modifier, name, None) for name in ("domain_settings", "particle_system")]
            for holder in (modifier, *parts, *surfaces, *getattr(modifier, "bakes", ())):
                yield from (holder, getattr(holder, "point_cache", None))
