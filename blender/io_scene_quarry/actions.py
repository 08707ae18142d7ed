"""Actions, sampled at every frame so that constraints, drivers and every kind of key come out as in Blender."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np

from . import compat, hierarchy, space
from .assets import Assets
from .hierarchy import TOP, Hierarchy
from .scratch import shape_keys

_TRANSFORM = re.compile(r'(?:pose\.bones\["(.*)"\]\.)?(?:delta_)?(?:location|rotation_\w+|scale)')
_STEERS = ("key_blocks[", "constraints[", "pose.bones[", '["')  # what moves things, though it is no transform


class Role(NamedTuple):
    """One use of an action: on an object, or on its shape keys."""

    obj: Any
    on_keys: bool
    slot: Any


@dataclass
class Take:
    """An action, frame by frame. Nodes go by their positions in the hierarchy."""

    times: np.ndarray
    locals: dict[int, space.Split] = field(default_factory=dict)
    weights: dict[int, np.ndarray] = field(default_factory=dict)
    keyed: set[int] = field(default_factory=set)  # the nodes whose transforms it sets, even to what they are


def cast(tree: Hierarchy, with_unused: bool) -> dict[Any, list[Role]]:
    """Return the actions of a hierarchy, in order of ID, and who plays each.

    With with_unused, each action that nothing plays goes to the armatures that have all its bones.
    """
    objects = [node.obj for node in tree.nodes if node.bone is None] if bpy.data.actions else []
    roles: dict[Any, dict[tuple[Any, bool], Role]] = {}
    for obj in objects:
        for block in _animated(obj):
            for user in _users(block.animation_data):
                role = Role(obj, block != obj, compat.slot_of(user))
                roles.setdefault(user.action, {}).setdefault(role[:2], role)
        if _users(getattr(obj.data, "animation_data", None)):
            tree.assets.report.warn(obj, "the animation of its data is left out: only transforms and shape keys move")
    armatures = [obj for obj in objects if obj.type == "ARMATURE"] if with_unused else []
    for action in [
        action for action in bpy.data.actions if action not in roles and action.users <= action.use_fake_user
    ]:
        for slot in compat.slots_of(action):
            bones = set(_keyed(action, slot)) - {None}
            for obj in armatures:
                if bones and bones <= set(obj.pose.bones.keys()):
                    roles.setdefault(action, {})[obj, False] = Role(obj, False, slot)
    return {action: list(roles[action].values()) for action in sorted(roles, key=tree.assets.ids.__getitem__)}


def _animated(obj: Any) -> list[Any]:
    """Return the blocks whose animation moves an object or morphs it."""
    return [block for block in (obj, shape_keys(obj)) if block]


def _users(animation: Any) -> list[Any]:
    """Return the animation data and the strips that have an action."""
    if animation is None:
        return []
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips  # those of a meta-strip
    return [user for user in (animation, *strips) if user.action]


def _keyed(action: Any, slot: Any) -> Iterator[str | None]:
    """Yield the name of each bone whose transform an action sets, and None for the object's."""
    for curve in compat.fcurves(action, slot):
        if match := _TRANSFORM.fullmatch(curve.data_path):
            yield match[1] and re.sub(r"\\(.)", r"\1", match[1])


class Director:
    """Samples the actions of one hierarchy."""

    def __init__(self, assets: Assets, tree: Hierarchy) -> None:
        self.assets, self.tree = assets, tree
        self.nodes_of: dict[Any, list[int]] = {}
        for i, node in enumerate(tree.nodes):
            self.nodes_of.setdefault(node.obj, []).append(i)
        self.followers: dict[Any, list[Any]] = {}  # whom each object moves
        self.steered = set()  # the objects that follow by more than parenting
        for obj in self.nodes_of:
            for holder, name in _links(obj):
                self.followers.setdefault(getattr(holder, name), []).append(obj)
                if name != "parent":
                    self.steered.add(obj)

    def take(self, action: Any, roles: list[Role]) -> Take:
        """Return an action's samples: an earlier export's, if those are of the same nodes in the same places."""
        tree, troupe = self.tree, self._troupe([role.obj for role in roles])
        nodes = [i for obj in troupe for i in self.nodes_of[obj]]
        places = [(i, tree.nodes[i].label, tree.nodes[i].parent) for i in nodes]
        poses = tree.poses.world[nodes].tobytes(), tree.offsets[nodes].tobytes(), tree.origin.tobytes()
        render = self.assets.scene.render
        key = tuple(places), poses, tuple(action.frame_range), render.fps / render.fps_base
        return self.assets.memo.get(action, places[0][1], lambda: self._sample(action, roles, troupe, nodes), key)

    def _sample(self, action: Any, roles: list[Role], troupe: list[Any], nodes: list[int]) -> Take:
        start, end = action.frame_range
        frames = np.minimum(start + np.arange(math.ceil(end - start) + 1), end)
        render = self.assets.scene.render
        take = Take(((frames - start) * render.fps_base / render.fps).astype(np.float32))
        wanted = set(nodes) | {self.tree.nodes[i].parent for i in nodes} - {TOP}
        poses: dict[int, list[Any]] = {i: [] for i in wanted}
        weights: dict[Any, list[np.ndarray]] = {obj: [] for obj in troupe if shape_keys(obj)}
        with self.assets.scratch.copies(troupe) as copies:
            doubles = dict(zip(troupe, copies, strict=True))
            _prepare(doubles, action, roles)
            for frame in frames.tolist():
                depsgraph = self.assets.scratch.evaluate(frame)
                for i in wanted:
                    node = self.tree.nodes[i]
                    obj = doubles.get(node.obj, node.obj).evaluated_get(depsgraph)
                    poses[i].append(hierarchy.pose_of(obj, node.bone and obj.pose.bones[node.bone.name]))
                for obj, values in weights.items():
                    keys = shape_keys(doubles[obj]).evaluated_get(depsgraph)
                    values.append(compat.floats(keys.key_blocks, "value", 1)[1:, 0])
        take.weights = {self.nodes_of[obj][0]: np.array(values) for obj, values in weights.items()}
        self._localise(take, action, nodes, poses)
        self._note_keys(take, action, roles)
        return take

    def _troupe(self, players: list[Any]) -> list[Any]:
        """Return the players, and whoever follows them by a constraint or a driver, with the parents between."""
        moved = dict.fromkeys(players)
        for obj in (queue := list(moved)):
            queue += [follower for follower in dict.fromkeys(self.followers.get(obj, ())) if follower not in moved]
            moved.update(dict.fromkeys(queue[len(moved) :]))
        troupe = dict.fromkeys(obj for obj in moved if obj in self.steered or obj in players)
        for obj in (queue := list(troupe)):
            for leader in (getattr(holder, name) for holder, name in _links(obj)):
                if leader in moved and leader not in troupe:
                    troupe[leader] = None
                    queue.append(leader)
        return list(troupe)

    def _localise(self, take: Take, action: Any, nodes: list[int], samples: dict[int, list[Any]]) -> None:
        tree = self.tree
        poses = {i: tree.convert(i, *zip(*frames, strict=True)) for i, frames in samples.items()}
        if not all(np.isfinite(pose.world + pose.basis).all() for pose in poses.values()):
            self.assets.report.fail(
                tree.nodes[nodes[0]].obj, f'action "{action.name}" gives a transform that is not finite'
            )
            return
        for i in nodes:
            parent = tree.nodes[i].parent
            above = np.broadcast_to(tree.origin if parent == TOP else poses[parent].world, poses[i].world.shape)
            own, _ = hierarchy.settle(above @ tree.offsets[i], poses[i])
            take.locals[i] = tree.split(i, own, poses[i].facing)

    def _note_keys(self, take: Take, action: Any, roles: list[Role]) -> None:
        for obj, on_keys, slot in roles:
            keyed = set(_keyed(action, slot))
            for i in self.nodes_of[obj]:
                bone = self.tree.nodes[i].bone
                if not on_keys and (bone and bone.name) in keyed:
                    take.keyed.add(i)
            for curve in compat.fcurves(action, slot):
                if not _TRANSFORM.fullmatch(curve.data_path) and not curve.data_path.startswith(_STEERS):
                    self.assets.report.warn(
                        obj, f'action "{action.name}" animates {curve.data_path}, which is left out'
                    )


def _links(obj: Any) -> Iterator[tuple[Any, str]]:
    """Yield each struct and property by which an object follows another."""
    if obj.parent:
        yield obj, "parent"
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in owner.constraints:
            for holder in (constraint, *getattr(constraint, "targets", ())):
                yield from ((holder, name) for name in ("target", "pole_target") if getattr(holder, name, None))
    for block in _animated(obj):
        for curve in block.animation_data.drivers if block.animation_data else ():
            yield from ((t, "id") for variable in curve.driver.variables for t in variable.targets if t.id)


def _prepare(doubles: dict[Any, Any], action: Any, roles: list[Role]) -> None:
    """Have copies follow each other as their originals do, and play an action."""
    for copy in doubles.values():
        copy.modifiers.clear()  # only transforms and weights are needed
        for holder, name in list(_links(copy)):
            if leader := doubles.get(getattr(holder, name)):
                inverse = copy.matrix_parent_inverse.copy()  # which a new parent resets
                setattr(holder, name, leader)
                copy.matrix_parent_inverse = inverse
    for obj, on_keys, slot in roles:
        block = shape_keys(doubles[obj]) if on_keys else doubles[obj]
        if not on_keys and obj.pose and not (obj.animation_data and obj.animation_data.action == action):
            for bone in block.pose.bones:  # the present pose is another action's
                bone.matrix_basis = space.IDENTITY.tolist()
        compat.play(block, action, slot)
