"""Scene assets: the file's own, and a prefab for each collection that is instanced."""

import posixpath
from collections.abc import Container
from typing import Any

import numpy as np

from . import actions, clips, colliders, custom, instances, meshes, names, optics, selection, space
from .assets import Assets
from .hierarchy import TOP, Hierarchy, Node, Poses, settle
from .instances import Generated
from .names import Dep
from .rows import ROOT, Attachment, Rows
from .selection import Members, Selection

_MODELS = {".blend", ".fbx", ".glb", ".gltf", ".obj", ".prefab", ".scene"}

# What Quarry's default rules allow nowhere under a transform, by extension or by the kind of a label.
_UNPLACEABLE = {
    ".material", ".animgraph", ".png", ".jpg", ".jpeg", ".tga", ".bmp", ".dds", ".hdr", ".webp", ".glsl", ".hlsl",
    ".vert", ".frag", ".spv", ".ttf", ".otf", "material", "texture", "skin", "animation", "physics-material",
}  # fmt: skip

_LEFT_OUT = {
    "GPENCIL": "grease pencil", "GREASEPENCIL": "grease pencil", "CURVES": "hair", "POINTCLOUD": "a point cloud",
    "VOLUME": "a volume", "SPEAKER": "a speaker", "LIGHT_PROBE": "a light probe",
}  # fmt: skip


class Scenes:
    def __init__(self, assets: Assets, chosen: Selection) -> None:
        self.assets, self.chosen = assets, chosen
        self.instances = instances.gather(assets, chosen.instancers) if chosen.instancers else {}
        self._open: list[Any] = []  # the collections being exported

    def add_all(self) -> None:
        # An object that shows a mesh unchanged has the first claim to its name.
        objects = self.chosen.objects
        modified = {obj.data for obj in objects if obj.modifiers and obj.type in meshes.TYPES}
        for obj in objects if modified else ():
            if obj.data in modified and meshes.is_plain(obj) and not selection.stand_in(obj):
                meshes.attach(self.assets, obj, ())
        self._add(self.assets.scene, self.assets.project.file, self.chosen.scene, (0, 0, 0))

    def _add(self, block: Any, dep: Dep, members: Members, origin: Any) -> Dep:
        assets, rows = self.assets, Rows()
        tree = Hierarchy(assets, members, origin)
        rest, offsets = tree.split(slice(None), tree.own, tree.poses.facing), space.decompose(tree.offsets)
        playable = self._add_clips(block, tree, rest)
        for script in self._scripts(block):
            rows.attach(ROOT, script)

        shown = [not self._hidden(node, members) for node in tree.nodes] + [True]
        leads_to_shown = shown.copy()
        for i in reversed(range(len(tree.nodes))):
            leads_to_shown[tree.nodes[i].parent] |= leads_to_shown[i]
        placed = {TOP: ROOT}
        for i, node in enumerate(tree.nodes):
            parent, thing = placed[node.parent], node.bone or node.obj
            if not tree.folded[i]:
                parent = rows.add_split(parent, node.label + "\noffset", "", offsets, i)
            row = placed[i] = rows.add_split(parent, node.label, thing.name, rest, i, not leads_to_shown[i])
            props = custom.props(thing.bone, thing) if node.bone else custom.props(thing)
            rows.describe(row, custom.words(thing, custom.TAGS), props)
            for script in self._scripts(thing):
                rows.attach(row, script)
            if node.bone is None:
                self._furnish(rows, row, node, members, tree.poses.world[i], leads_to_shown[i] and not shown[i])
        return assets.add(block, rows.draft(dep, playable, custom.props(block)))

    def _hidden(self, node: Node, members: Members) -> bool:
        """Blender also renders no original of what vertices or faces instance."""
        parent = node.obj.parent
        return members[node.obj] or (parent is not None and parent.instance_type in ("VERTS", "FACES"))

    def _scripts(self, thing: Any) -> list[Attachment]:
        return [Attachment(self._placeable(thing, script, False)) for script in custom.words(thing, custom.SCRIPTS)]

    def _placeable(self, thing: Any, reference: str, may_be_scene: bool) -> Dep:
        if _kind(reference) in _UNPLACEABLE or (_is_scene(reference) and not may_be_scene):
            advice = "" if may_be_scene else " as a script"
            self.assets.report.fail(thing, f"the scene rules do not allow {reference} under a transform{advice}")
        return self.assets.refer(thing, reference)

    def _furnish(self, rows: Rows, row: int, node: Node, members: Members, world: np.ndarray, veiled: bool) -> None:
        """Add what an object has. Hiding takes a whole subtree, so one that is veiled has it on a child."""
        assets, obj = self.assets, node.obj
        if obj.rigid_body and (collider := assets.once(("collider", obj), lambda: colliders.add(assets, obj))):
            rows.attach(row, Attachment(collider))
        for system in obj.particle_systems:
            if system.settings.render_type not in ("NONE", "OBJECT", "COLLECTION"):
                assets.report.warn(obj, f'the particles of "{system.name}" are left out: they are not instances')
        if veiled:
            row = rows.add(row, node.label + "\nhidden", hidden=True)
        own = self.instances.get(obj)
        if own and not obj.show_instancer_for_render:
            self._contents(rows, rows.add(row, node.label + "\ninstancer", hidden=True), node.label, obj, members)
        else:
            self._contents(rows, row, node.label, obj, members)
        if own:
            self._add_instances(rows, row, node, own, world)
        elif collection := selection.instanced(obj):
            if collection in self._open:
                assets.report.fail(obj, f'it instances "{collection.name}", which contains it')
            else:
                rows.add_prefab(row, node.label + "\nprefab", self._prefab(collection), "")

    def _contents(self, rows: Rows, row: int, label: str, obj: Any, beside: Container[Any]) -> None:
        """Add an object's data, or the asset that it stands for."""
        assets, kind = self.assets, obj.type
        if reference := selection.stand_in(obj):
            path, part = names.split(reference)
            subtree = part.removeprefix("node/") if part.startswith("node/") else ""
            dep = self._placeable(obj, path if subtree else reference, True)
            if _is_scene(reference):
                rows.add_prefab(row, label + "\nprefab", dep, subtree)
            else:
                rows.attach(row, Attachment(dep))
        elif kind in meshes.TYPES:
            is_among_instances = kind != "MESH" and obj in self.chosen.instancers
            if not is_among_instances and (mesh := meshes.attach(assets, obj, beside)):
                rows.attach(row, mesh)
        elif kind in ("CAMERA", "LIGHT"):
            make = optics.camera if kind == "CAMERA" else optics.light
            rows.attach(row, Attachment(assets.once(obj.data, lambda: make(assets, obj))))
        elif kind in _LEFT_OUT:
            assets.report.warn(obj, f"{_LEFT_OUT[kind]} cannot be carried, so only its transform is")

    def _prefab(self, collection: Any) -> Dep:
        dep = self.assets.name("prefab", collection)
        if dep not in self.assets.drafts:
            self._open.append(collection)
            self._add(collection, dep, self.chosen.prefabs[collection], collection.instance_offset)
            self._open.pop()
        return dep

    def _add_instances(self, rows: Rows, row: int, node: Node, own: instances.Instances, above: np.ndarray) -> None:
        if not own.worlds:
            return
        assets, worlds = self.assets, self.assets.space.matrices(own.worlds)
        if not np.isfinite(worlds).all():
            assets.report.fail(node.obj, "the transform of one of its instances is not finite")
            return
        aimed = [getattr(source, "type", "") in ("CAMERA", "LIGHT") for source in own.sources]
        worlds[aimed] = worlds[aimed] @ space.AIM
        nothing = np.broadcast_to(space.IDENTITY, worlds.shape)
        split = space.decompose(settle(np.broadcast_to(above, worlds.shape), Poses(worlds, nothing, nothing))[0])
        repeats: dict[str, int] = {}
        for i, (source, path) in enumerate(zip(own.sources, own.paths, strict=True)):
            repeats[path] = repeats.get(path, 0) + 1
            label = f"{node.label}\n{path}\n{repeats[path]}"
            if not isinstance(source, Generated):
                self._contents(rows, rows.add_split(row, label, "", split, i), label, source, ())
            elif source.shape:
                rows.attach(rows.add_split(row, label, "", split, i), source.attach(assets))

    def _add_clips(self, block: Any, tree: Hierarchy, rest: space.Split) -> list[tuple[str, Dep]]:
        """Add a hierarchy's clips, and mark in rest the nodes that one of them shears."""
        assets, is_main = self.assets, block == self.assets.scene
        cast = actions.cast(tree, with_unused=is_main)
        if not cast:
            return []
        director = actions.Director(assets, tree)
        takes = {action: director.take(action, roles) for action, roles in cast.items()}
        for i, split in (item for take in takes.values() for item in take.locals.items()):
            rest.sheared[i] |= split.sheared.any()
        playable = []
        for action, take in takes.items():
            dep = assets.name("animation", action, "" if is_main else assets.ids[block])
            if draft := clips.draft(dep, take, tree, rest, custom.props(action)):
                playable.append((assets.ids[action], assets.add(action, draft)))
        return playable


def _kind(reference: str) -> str:
    """Return the kind of a reference's label, or else its extension."""
    path, label = names.split(reference)
    return label.partition("/")[0] or posixpath.splitext(path)[1].lower()


def _is_scene(reference: str) -> bool:
    return _kind(reference) in _MODELS | {"scene", "prefab", "node"}
