"""The structs and constants of Quarry's package asset. A test holds each to its Go namesake."""

import struct
from enum import IntEnum
from typing import Any

SPAN = "2I"


class Layout:
    """A little-endian struct, given as the format of each field. A field that is not packed is zero."""

    def __init__(self, **formats: str) -> None:
        self.formats = formats
        self._struct = struct.Struct("<" + "".join(formats.values()))
        self.size = self._struct.size
        self._zeros = self._struct.unpack(bytes(self.size))
        self._places: dict[str, int | slice] = {}
        start = 0
        for name, field in formats.items():
            count = len(struct.unpack("<" + field, bytes(struct.calcsize("<" + field))))
            self._places[name] = start if count == 1 else slice(start, start + count)
            start += count

    def pack(self, **fields: Any) -> bytes:
        values = list(self._zeros)
        for name, value in fields.items():
            values[self._places[name]] = value
        return self._struct.pack(*values)


SCENE = Layout(
    base="Q", rows="I", data="I", parents=SPAN, locals=SPAN, keys=SPAN, kinds=SPAN, flags=SPAN, name_ends=SPAN,
    names=SPAN, attachments=SPAN, details=SPAN, clips=SPAN, moves=SPAN,
)  # fmt: skip
ATTACHMENT = Layout(row="I", asset="I", skin="I", materials=SPAN, weights=SPAN)
OVERRIDE = Layout(slot=SPAN, submesh="I", material="I")
DETAILS = Layout(
    row="I", prefab="I", id="16s", tags=SPAN, props=SPAN, new_name=SPAN, tracks=SPAN, state=SPAN, parameters=SPAN,
    graph="I",
)  # fmt: skip
CLIP = Layout(name=SPAN, animation="I")

MESH = Layout(
    base="Q", bounds="6f", reach="6f", sphere="4f", stride="I", morph_width="I", attributes=SPAN, submeshes=SPAN,
    levels=SPAN, morphs=SPAN, joint_bounds=SPAN, variants=SPAN, unweighted=SPAN,
)  # fmt: skip
ATTRIBUTE = Layout(semantic="B", set="B", component="B", width="B", offset="I")
SUBMESH = Layout(slot=SPAN, topology="I")
MESH_LEVEL = Layout(
    vertices="I", indices="I", deltas="I", vertex_count="I", index_count="I", index_size="I", error="f", ranges=SPAN
)
MORPH = Layout(name=SPAN, weight="f")

MATERIAL = Layout(
    base="Q", base_color="4f", metallic="f", roughness="f", emissive="3f", emissive_strength="f", alpha="I",
    alpha_cutoff="f", flags="I", ior="f", specular="f", specular_color="3f", clearcoat="f", clearcoat_roughness="f",
    sheen_color="3f", sheen_roughness="f", transmission="f", diffuse_transmission="f", diffuse_transmission_color="3f",
    thickness="f", attenuation_distance="f", attenuation_color="3f", dispersion="f", iridescence="f",
    iridescence_ior="f", iridescence_thickness="2f", anisotropy="f", anisotropy_rotation="f", textures=SPAN,
    shaders=SPAN, _="I",
)  # fmt: skip
TEXTURE_BINDING = Layout(
    slot="H", uv_set="H", texture="I", sampler="2BH", strength="f", offset="2f", rotation="f", scale="2f"
)
TEXTURE = Layout(base="Q", width="I", height="I", layers="I", mips="I", format="I", flags="I")

CAMERA = Layout(base="Q", projection="I", field_of_view="f", half_height="f", aspect="f", near="f", far="f")
LIGHT = Layout(base="Q", kind="I", color="3f", intensity="f", range="f", inner_cone="f", outer_cone="f")

SKIN = Layout(base="Q", joints=SPAN, inverse_binds=SPAN)
ANIMATION = Layout(base="Q", duration="f", data="I", channels=SPAN)
CHANNEL = Layout(node="Q", target="B", interpolation="B", width="H", _="I", times=SPAN, values=SPAN)

COLLIDER = Layout(
    base="Q", shape="I", extent="3f", radius="f", half_height="f", material="I", vertex_count="I", triangle_count="I",
    vertices="I", indices="I", _="I",
)  # fmt: skip
PHYSICS_MATERIAL = Layout(base="Q", static_friction="f", dynamic_friction="f", restitution="f", density="f")


class NodeKind(IntEnum):
    TRANSFORM = 0
    PREFAB = 1


class NodeFlags(IntEnum):
    HIDDEN = 1


class Semantic(IntEnum):
    POSITION = 0
    NORMAL = 1
    TANGENT = 2
    UV = 3
    COLOR = 4
    JOINTS = 5
    WEIGHTS = 6


class AlphaMode(IntEnum):
    OPAQUE = 0
    MASK = 1
    BLEND = 2


class MaterialFlags(IntEnum):
    DOUBLE_SIDED = 1
    UNLIT = 2


class TextureSlot(IntEnum):
    BASE_COLOR = 0
    METALLIC_ROUGHNESS = 1
    NORMAL = 2
    OCCLUSION = 3
    EMISSIVE = 4
    SPECULAR = 5
    CLEARCOAT = 7
    CLEARCOAT_ROUGHNESS = 8
    CLEARCOAT_NORMAL = 9
    TRANSMISSION = 12
    ROUGHNESS = 20
    METALLIC = 21
    OPACITY = 22
    HEIGHT = 23


class Wrap(IntEnum):
    REPEAT = 0
    CLAMP = 1
    MIRROR = 2


class FilterFlags(IntEnum):
    MAGNIFY_NEAREST = 1
    MINIFY_NEAREST = 2


class PixelFormat(IntEnum):
    RGBA8 = 3
    RGBA32F = 6


class TextureFlags(IntEnum):
    SRGB = 1


class Projection(IntEnum):
    PERSPECTIVE = 0
    ORTHOGRAPHIC = 1


class LightKind(IntEnum):
    POINT = 0
    SPOT = 1
    DIRECTIONAL = 2


class Target(IntEnum):
    POSITION = 0
    ROTATION = 1
    SCALE = 2
    WEIGHTS = 3


class Interpolation(IntEnum):
    LINEAR = 0
    STEP = 1


class ColliderShape(IntEnum):
    BOX = 0
    SPHERE = 1
    CAPSULE = 2
    HULL = 3
    MESH = 4
