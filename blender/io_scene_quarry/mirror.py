"""What a hub has been sent of the open file, and so what it still needs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import images, materials, names
from .assets import Assets, Memo
from .draft import Draft
from .export import gather
from .hierarchy import TOP, Hierarchy
from .hub import Batch, Hub
from .names import Dep
from .project import Folder
from .report import Problem
from .rows import SceneDraft


class Mirror:
    """Only send_all sees every kind of change. The other two are short cuts for the commonest."""

    def __init__(self, hub: Hub, project: Folder) -> None:
        self.hub, self.project, self.memo = hub, project, Memo()
        self._last: Assets | None = None  # the last whole export, for as long as its data blocks can be trusted
        self._hashes: dict[Dep, bytes] = {}  # for a scene, that of its structure
        self._locals: dict[Dep, np.ndarray] = {}  # of each scene
        self._stamps: dict[Any, object] = {}  # of each image, when it was read

    def forget(self) -> None:
        """Trust nothing that was read from Blender."""
        self._last, self._stamps = None, {}
        self.memo.clear()

    def send_all(self) -> list[Problem]:
        """Export the scene, send what differs, and return the warnings."""
        self._last = None
        assets = gather(self.project, memo=self.memo)
        self._send(assets.drafts.values(), gone=self._hashes.keys() - assets.drafts.keys())
        self._last = assets
        self._stamps = {image: self._stamps.get(image) or images.stamp(image) for image in assets.images}
        return list(assets.report.problems)

    def send_looks(self) -> None:
        """Send the materials and images that have changed."""
        if self._last:
            assets = self._last.again()
            for material, (user, uv_maps) in self._last.materials.items():
                materials.add(assets, material, user, uv_maps)
            assets.report.check()
            self._send(assets.drafts.values())

    def send_moves(self, objects: Iterable[Any]) -> None:
        """Send the locals of those objects of the main scene that still have one row, under the same parent."""
        if not self._last:
            return
        assets, scene = self._last.again(), self._last.drafts[self.project.file]
        assert isinstance(scene, SceneDraft)
        moved = {obj for obj in objects if obj in assets.ids and obj.parent_type == "OBJECT"}
        family = {obj for each in moved for obj in (each, each.parent) if obj in assets.ids}
        if not moved:
            return
        tree = Hierarchy(assets, family, (0, 0, 0))
        assets.report.check()
        split = tree.split(slice(None), tree.own, tree.poses.facing)
        keys = names.keys_of([node.label for node in tree.nodes]).tolist()
        now = self._locals[scene.dep].copy()
        for i, node in enumerate(tree.nodes):
            row = scene.row_of.get(keys[i])
            if row and node.obj in moved and tree.folded[i] and not split.sheared[i]:
                above = 0 if node.parent == TOP else keys[node.parent]
                if scene.keys[scene.parents[row]] == above:
                    now[row] = split.outer[i]
        batch = Batch()
        self._move(batch, scene, now)
        self.hub.send(batch)
        self._locals[scene.dep] = now

    def check_images(self, painted: bool) -> bool:
        """Look for new pixels of which Blender says nothing: in files and, with painted, in memory."""
        found = False
        for image, old in self._stamps.items():
            in_memory = image.is_dirty or image.packed_file
            if (painted or not in_memory) and (new := images.stamp(image)) != old:
                if image.source == "FILE" and not in_memory:
                    image.reload()
                self.memo.forget(image)
                self._stamps[image], found = new, True
        return found

    def _send(self, drafts: Iterable[Draft], gone: Iterable[Dep] = ()) -> None:
        batch, changed, hashes, scenes = Batch(), [], {}, {}
        for draft in drafts:
            hashes[draft.dep] = draft.structure if isinstance(draft, SceneDraft) else draft.hash
            is_new = hashes[draft.dep] != self._hashes.get(draft.dep)
            if is_new:
                changed.append(draft)
            if isinstance(draft, SceneDraft):
                scenes[draft.dep] = draft.locals
                if not is_new:
                    self._move(batch, draft, draft.locals)
        batch.push(changed)
        batch.drop([dep.id for dep in gone])
        self.hub.send(batch)
        self._hashes.update(hashes)
        self._locals.update(scenes)
        for dep in gone:
            del self._hashes[dep]
            self._locals.pop(dep, None)

    def _move(self, batch: Batch, scene: SceneDraft, now: np.ndarray) -> None:
        rows = (now != self._locals[scene.dep]).any(axis=1)
        batch.move(scene.dep.id, scene.keys[rows], now[rows])
