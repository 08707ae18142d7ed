"""Objects and bones as one tree, and the local matrix of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from . import compat, space
from .assets import Assets

TOP = -1  # the parent of a node that has none

_AIMED = ("CAMERA", "LIGHT")


@dataclass(slots=True)
class Node:
    obj: Any
    bone: Any  # a pose bone of obj, or None
    label: str  # from which its key follows
    parent: int


class Poses(NamedTuple):
    """Matrices in Quarry's space, one of each kind for each node or for each frame."""

    world: np.ndarray
    basis: np.ndarray  # what the artist has set, before any constraint
    facing: np.ndarray  # its rotation, where a scale of zero or less hides that; else zero


def label_of(assets: Assets, obj: Any, bone: Any = None) -> str:
    return f"node/{assets.ids[obj]}" if bone is None else f"bone/{assets.ids[obj]}\n{assets.ids[bone]}"


class Hierarchy:
    """Nodes with their parents first. A node's world is its parent's × its offset × its own matrix."""

    def __init__(self, assets: Assets, objects: Iterable[Any], origin: Sequence[float]) -> None:
        self.assets = assets
        self.nodes = _order(assets, objects)
        self.origin = assets.space.matrices(Matrix.Translation(origin))
        self._aims = np.array([node.obj.type in _AIMED for node in self.nodes], bool)
        self.poses, self.offsets = self._read()

        parents = np.array([node.parent for node in self.nodes], int)
        above = np.concatenate([self.poses.world, [self.origin]])[parents]
        self.own, placed = settle(above @ self.offsets, self.poses)
        for i in np.flatnonzero(~placed):
            node = self.nodes[i]
            assets.report.warn(node.obj, f'"{(node.bone or node.obj).name}" is unparented: its parent has a scale of 0')
            node.parent, self.offsets[i] = TOP, space.IDENTITY
            self.own[i] = np.linalg.inv(self.origin) @ self.poses.world[i]
        # Any other offset could shear its node, so it gets a row of its own.
        self.folded = space.is_similarity(self.offsets)

    def split(self, at: Any, own: np.ndarray, facing: np.ndarray) -> space.Split:
        """Return the locals of the nodes at an index, given their own matrices."""
        offsets = np.where(self.folded[at][..., None, None], self.offsets[at], space.IDENTITY)
        return space.decompose(offsets @ own, offsets @ facing)

    def convert(self, at: Any, world: Any, basis: Any, facing: Any) -> Poses:
        """Convert Blender's matrices for the nodes at an index."""
        aims = np.where(self._aims[at][..., None, None], space.AIM, space.IDENTITY)
        return Poses(*(self.assets.space.matrices(matrices) @ aims for matrices in (world, basis, facing)))

    def _read(self) -> tuple[Poses, np.ndarray]:
        places, table = self.assets.once("transforms", _read_objects)
        world, basis, offsets, scales = (column[[places[node.obj] for node in self.nodes]] for column in table)
        facing = np.zeros_like(world)
        for i in np.flatnonzero(scales.min(axis=1, initial=1) <= 0):
            facing[i] = _facing(self.nodes[i].obj)
        for i, node in enumerate(self.nodes):
            if node.bone:
                world[i], basis[i], facing[i] = pose_of(node.obj, node.bone)
                rest, parent = node.bone.bone.matrix_local, node.bone.bone.parent
                offsets[i] = np.linalg.inv(np.array(parent.matrix_local)) @ np.array(rest) if parent else rest
            elif node.parent == TOP:
                offsets[i] = space.IDENTITY
            elif bone := self.nodes[node.parent].bone:
                offsets[i, 1, 3] += bone.bone.length  # an object hangs from the tail

        for i in np.flatnonzero(~np.isfinite(world + basis + offsets).all(axis=(1, 2))):
            self.assets.report.fail(self.nodes[i].obj, "its transform is not finite")
            world[i] = basis[i] = offsets[i] = facing[i] = space.IDENTITY
        offsets = self.assets.space.matrices(offsets)
        under_aimed = np.append(self._aims, False)[[node.parent for node in self.nodes]]
        offsets[under_aimed] = space.AIM.T @ offsets[under_aimed]
        return self.convert(slice(None), world, basis, facing), offsets


def settle(above: np.ndarray, poses: Poses) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrices that lead from those above to the worlds, and which of them do.

    That is the basis wherever it explains the world, because it is free of rounding and survives a parent of scale 0.
    """
    own, placed = poses.basis.copy(), np.ones(len(above), bool)
    moved = ~_leads(above, own, poses.world, 2e-6)
    if moved.any():
        above, world = above[moved], poses.world[moved]
        inverse = np.identity(4) + np.zeros_like(above)
        inverse[:, :3, :3] = np.linalg.pinv(above[:, :3, :3], rcond=1e-9)
        inverse[:, :3, 3:] = -inverse[:, :3, :3] @ above[:, :3, 3:]
        own[moved] = inverse @ world
        placed[moved] = _leads(above, own[moved], world, 2e-5)
    return own, placed


def _leads(above: np.ndarray, own: np.ndarray, world: np.ndarray, tolerance: float) -> np.ndarray:
    size = (np.abs(above) @ np.abs(own))[:, :3].max(axis=1, keepdims=True)  # of the terms that were rounded
    return (np.abs(above @ own - world) <= tolerance * size).all(axis=(1, 2))


def pose_of(obj: Any, bone: Any) -> tuple[Any, Any, Any]:
    """Return the three matrices of an object, or of one of its pose bones, in Blender's space."""
    thing = bone or obj
    world = np.array(obj.matrix_world) @ np.array(bone.matrix) if bone else np.array(obj.matrix_world)
    return world, np.array(thing.matrix_basis), _facing(thing) if min(thing.scale) <= 0 else np.zeros((4, 4))


def _facing(thing: Any) -> np.ndarray:
    if thing.rotation_mode == "AXIS_ANGLE":
        return np.array(Matrix.Rotation(thing.rotation_axis_angle[0], 4, thing.rotation_axis_angle[1:]))
    rotation = thing.rotation_quaternion.normalized() if thing.rotation_mode == "QUATERNION" else thing.rotation_euler
    return np.array(rotation.to_matrix().to_4x4())


def _read_objects() -> tuple[dict[Any, int], list[np.ndarray]]:
    """Read every object at once. Evaluation has written its results back to them."""
    objects = bpy.data.objects
    table = [compat.matrices(objects, name) for name in ("matrix_world", "matrix_basis", "matrix_parent_inverse")]
    table.append(compat.floats(objects, "scale", 3))
    return {obj: i for i, obj in enumerate(objects)}, [column.astype(np.float64) for column in table]


def _order(assets: Assets, objects: Iterable[Any]) -> list[Node]:
    """List objects and their bones depth first. Siblings go by ID, so that renaming one moves nothing."""
    members = dict.fromkeys(sorted(objects, key=assets.ids.__getitem__))
    children: dict[Any, list[tuple[Any, Any]]] = {}
    for obj in members:
        if obj.type == "ARMATURE" and obj.pose:
            for bone in obj.pose.bones:
                children.setdefault(bone.parent or obj, []).append((obj, bone))
        parent = obj.parent if obj.parent in members else None
        if parent and obj.parent_type == "BONE" and parent.pose:
            parent = parent.pose.bones.get(obj.parent_bone, parent)
        children.setdefault(parent, []).append((obj, None))

    nodes: list[Node] = []
    pending = [(child, TOP) for child in reversed(children.get(None, []))]
    while pending:
        (obj, bone), parent = pending.pop()
        pending += [(child, len(nodes)) for child in reversed(children.get(bone or obj, ()))]
        nodes.append(Node(obj, bone, label_of(assets, obj, bone and bone.bone), parent))
    return nodes
