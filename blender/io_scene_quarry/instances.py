"""The instances that geometry nodes, particles, vertices and faces make."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import materials, meshes
from .assets import Assets
from .geometry import Geometry
from .rows import Attachment


@dataclass(eq=False)
class Generated:
    """A mesh that belongs to no object."""

    instancer: Any  # the first that uses it
    number: int  # among that one's
    shape: Geometry | None  # None if it has no faces
    materials: list[Any]

    def attach(self, assets: Assets) -> Attachment:
        assert self.shape
        made = self.instancer, self.number, self.shape, self.materials
        return assets.once(self, lambda: meshes.attach_generated(assets, *made))


@dataclass
class Instances:
    """Those of one object."""

    sources: list[Any] = field(default_factory=list)  # each an object or a Generated
    paths: list[str] = field(default_factory=list)  # which last while the instancer makes as many
    worlds: list[np.ndarray] = field(default_factory=list)
    generated: int = 0


def generates(obj: Any) -> bool:
    """Say whether an object may have instances, other than of a collection."""
    if obj.instance_type in ("VERTS", "FACES"):
        return True
    return bool(obj.modifiers) and any(
        m.type in ("NODES", "PARTICLE_SYSTEM") and m.show_viewport for m in obj.modifiers
    )


def gather(assets: Assets, instancers: Container[Any]) -> dict[Any, Instances]:
    """Return the instances of each instancer. Blender lends them one at a time, so this copies all that is needed."""
    found: dict[Any, Instances] = {}
    generated: dict[int, Generated] = {}  # by the address of the evaluated data
    for instance in assets.depsgraph.object_instances:
        if not instance.is_instance or (instancer := instance.parent.original) not in instancers:
            continue
        own, evaluated = found.get(instancer) or found.setdefault(instancer, Instances()), instance.object
        source = evaluated.original
        if evaluated.type in meshes.TYPES and not _is_whole(assets, source, instancer, evaluated):
            if evaluated.type != "MESH":  # a curve or a text is listed twice: as itself, and as its mesh
                continue
            address = evaluated.data.as_pointer()
            if address not in generated:
                own.generated += 1
                slots = [slot.material and slot.material.original for slot in evaluated.material_slots]
                shape = meshes.read(assets, evaluated, materials.tangent_map(assets, evaluated))
                generated[address] = Generated(instancer, own.generated, shape, slots)
            source = generated[address]
        elif source == instancer:
            assets.report.warn(instancer, "it makes points, hair or volumes, which are left out")
            continue
        own.sources.append(source)
        own.paths.append(".".join([str(step) for step in instance.persistent_id[:] if step != 0x7FFFFFFF]))
        own.worlds.append(np.array(instance.matrix_world))
    return found


def _is_whole(assets: Assets, source: Any, instancer: Any, evaluated: Any) -> bool:
    """Say whether an instance shows a mesh object as that is exported, and so can share its asset."""
    if source == instancer or source.type != "MESH" or evaluated.data != source.evaluated_get(assets.depsgraph).data:
        return False
    return all(modifier.type != "ARMATURE" for modifier in source.modifiers)
