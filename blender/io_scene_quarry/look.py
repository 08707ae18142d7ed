"""What the nodes of a Principled material come to."""

import math
from typing import Any, NamedTuple

from . import compat, shading
from .records import AlphaMode, FilterFlags, MaterialFlags, TextureSlot, Wrap
from .shading import ALPHA, BLUE, GREEN, RED, WHITE, Placement, Plug, Signal, Unsupported

DEFAULTS: dict[str, Any] = {
    "base_color": WHITE, "metallic": 1, "roughness": 1, "emissive_strength": 1, "alpha_cutoff": 0.5, "ior": 1.5,
    "specular": 1, "specular_color": WHITE[:3], "diffuse_transmission_color": WHITE[:3],
    "attenuation_color": WHITE[:3], "iridescence_ior": 1.3, "iridescence_thickness": (100, 400),
}  # fmt: skip

# Inputs that are one number: the field, its scale, the slot for a map, and the channel that this slot reads.
_NUMBERS = {
    "Specular IOR Level": ("specular", 2, TextureSlot.SPECULAR, ALPHA),
    "Coat Weight": ("clearcoat", 1, TextureSlot.CLEARCOAT, RED),
    "Coat Roughness": ("clearcoat_roughness", 1, TextureSlot.CLEARCOAT_ROUGHNESS, GREEN),
    "Transmission Weight": ("transmission", 1, TextureSlot.TRANSMISSION, RED),
}
_WRAPS = {"REPEAT": Wrap.REPEAT, "MIRROR": Wrap.MIRROR}


class Map(NamedTuple):
    slot: TextureSlot
    image: tuple[str, str | None]  # its key in bpy.data.images
    channel: int | None  # if this one has to be taken out of the image
    sampler: tuple[int, int, int]
    placement: Placement
    strength: float


class Look:
    """A material as plain data: the fields of its record, its maps, and what was left out."""

    def __init__(self, material: Any) -> None:
        self.maps: list[Map] = []
        self.warnings: list[str] = []
        self.painted = False  # whether its colour is multiplied by the mesh's, as the game's always is
        self.fields = DEFAULTS | {
            "base_color": tuple(material.diffuse_color), "metallic": material.metallic, "roughness": material.roughness,
            "flags": 0 if material.use_backface_culling else MaterialFlags.DOUBLE_SIDED,
        }  # fmt: skip
        tree = compat.node_tree(material)
        output = tree and tree.get_output_node("EEVEE")
        cuts_out = self._surface(Plug(output.inputs["Surface"]), tree) if output else False
        method = compat.blend_method(material)
        if method == "CLIP":
            self.fields.update(alpha=AlphaMode.MASK, alpha_cutoff=material.alpha_threshold)
        elif "alpha" not in self.fields and method != "OPAQUE" and (cuts_out or self.fields["base_color"][3] < 1):
            self.fields["alpha"] = AlphaMode.BLEND
        if output and output.inputs["Displacement"].is_linked:
            self.warnings.append("displacement is left out")
        if any(block and block.animation_data and block.animation_data.action for block in (material, tree)):
            self.warnings.append("its animation is left out")

    def _surface(self, surface: Plug, tree: Any) -> bool:
        """Read the shader, and say whether its alpha varies."""
        shader = surface.source()
        if shader.socket.is_output and (shader.node.type == "EMISSION" or shader.socket.type != "SHADER"):
            emits = shader.node.type == "EMISSION"
            color = self._color(shader.input("Color") if emits else surface)
            strength = self._number(shader.input("Strength")) if emits else 1
            shade = [value * strength for value in color.factor[:3]]
            self.fields.update(base_color=(*shade, 1), flags=self.fields["flags"] | MaterialFlags.UNLIT)
            self._map(TextureSlot.BASE_COLOR, color)
            return False
        if shader.node.type != "BSDF_PRINCIPLED":
            found = next((node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
            kept = f'"{found.name}"' if found else "its viewport colour"
            self.warnings.append(f"its surface is not one Principled BSDF, so only {kept} is used")
            if not found:
                return False
            shader = Plug(found.outputs[0])
        for node in tree.nodes:  # glTF's convention, for what Blender itself has no input for
            if node.type == "GROUP" and "Occlusion" in node.inputs:
                self._map(TextureSlot.OCCLUSION, self._signal(Plug(node.inputs["Occlusion"])), RED)
        return self._principled(shader)

    def _principled(self, shader: Plug) -> bool:
        def plug(name: str) -> Plug:
            return Plug(compat.shader_input(shader.node, name), shader.groups)

        def number(name: str) -> float:
            return self._number(plug(name))

        color, alpha = self._color(plug("Base Color")), self._alpha(plug("Alpha"))
        self._map(TextureSlot.BASE_COLOR, color)
        if not (_same_image(color, alpha) and alpha.channel == ALPHA):
            self._map(TextureSlot.OPACITY, alpha, RED)
        metallic, roughness = self._signal(plug("Metallic")), self._signal(plug("Roughness"))
        if _same_image(metallic, roughness) and (metallic.channel, roughness.channel) == (BLUE, GREEN):
            self._map(TextureSlot.METALLIC_ROUGHNESS, metallic, BLUE)
        else:
            self._map(TextureSlot.METALLIC, metallic, RED)
            self._map(TextureSlot.ROUGHNESS, roughness, RED)
        emission = self._signal(plug("Emission Color"))
        self._map(TextureSlot.EMISSIVE, emission)
        for name, (field, scale, slot, channel) in _NUMBERS.items():
            signal = self._signal(plug(name))
            self.fields[field] = min(signal.factor[0] * scale, 1)
            self._map(slot, signal, channel)
        self._normal(TextureSlot.NORMAL, plug("Normal"))
        self._normal(TextureSlot.CLEARCOAT_NORMAL, plug("Coat Normal"))
        self.fields.update(
            base_color=(*color.factor[:3], alpha.factor[0]), metallic=metallic.factor[0], roughness=roughness.factor[0],
            emissive=emission.factor[:3], emissive_strength=number("Emission Strength"), ior=number("IOR"),
            sheen_color=(number("Sheen Weight"),) * 3, anisotropy=number("Anisotropic"),
            anisotropy_rotation=number("Anisotropic Rotation") * math.tau,
            sheen_roughness=number("Sheen Roughness") if plug("Sheen Roughness").socket else roughness.factor[0],
        )  # fmt: skip
        if number("Subsurface Weight") > 0:
            self.warnings.append("subsurface scattering is left out")
        return alpha.texture is not None or alpha.painted

    def _number(self, plug: Plug) -> float:
        signal = self._signal(plug)
        if signal.texture:
            self.warnings.append(f"the image for {plug.socket.name} is left out")
            signal = shading.constant(plug.socket)
        return signal.factor[0]

    def _color(self, plug: Plug) -> Signal:
        signal = self._trace(plug)
        self.painted = signal.painted
        return signal

    def _signal(self, plug: Plug) -> Signal:
        """Read an input other than the colour and the alpha, on which the game lets a mesh's colours have no effect."""
        signal = self._trace(plug)
        if signal.painted:
            self.warnings.append(f"a colour attribute is left out of {plug.socket.name}: bake it to an image")
        return signal

    def _trace(self, plug: Plug) -> Signal:
        try:
            return shading.trace(plug)
        except Unsupported as node:
            self.warnings.append(f"{node} is left out of {plug.socket.name}: bake it to an image")
            return shading.constant(plug.socket) if hasattr(plug.socket, "default_value") else Signal(WHITE)

    def _alpha(self, plug: Plug) -> Signal:
        source = plug.source()
        if source.node.type != "MATH" or source.node.operation not in ("GREATER_THAN", "ROUND"):
            return self._trace(plug)
        cutoff = 0.5 if source.node.operation == "ROUND" else self._signal(source.input(1)).factor[0]
        self.fields.update(alpha=AlphaMode.MASK, alpha_cutoff=cutoff)
        return self._trace(source.input(0))

    def _normal(self, slot: TextureSlot, plug: Plug) -> None:
        source = plug.source()
        if not source.socket.is_output:
            return
        if source.node.type == "NORMAL_MAP" and source.node.space == "TANGENT":
            self._map(slot, self._signal(source.input("Color")), None, self._signal(source.input("Strength")).factor[0])
        elif source.node.type == "BUMP" and slot == TextureSlot.NORMAL:
            strength = self._signal(source.input("Strength")).factor[0] * (-1 if source.node.invert else 1)
            self._map(TextureSlot.HEIGHT, self._signal(source.input("Height")), RED, strength)
            self._normal(slot, source.input("Normal"))
        else:
            self.warnings.append(f"{Unsupported(source.node)} is left out of {plug.socket.name}")

    def _map(self, slot: TextureSlot, signal: Signal, reads: int | None = None, strength: float = 1) -> None:
        """Bind a signal's image, if it has one, to a slot that reads the given channel or else the colour."""
        if signal.texture is None or any(each.slot == slot for each in self.maps):
            return
        node = signal.texture.node
        if node.image is None:
            self.warnings.append(f'the node "{node.name}" has no image')
            return
        try:
            placement = shading.placement(signal.texture)
        except Unsupported as other:
            self.warnings.append(f'"{node.image.name}" follows the first UV map, and not {other}')
            placement = Placement()
        has = RED if signal.channel is None and reads == ALPHA else signal.channel  # a grey image has it in R, G and B
        wrap = _WRAPS.get(node.extension, Wrap.CLAMP)
        nearest = FilterFlags.MAGNIFY_NEAREST | FilterFlags.MINIFY_NEAREST if node.interpolation == "Closest" else 0
        image = node.image.name, node.image.library and node.image.library.filepath
        self.maps.append(Map(slot, image, None if has == reads else has, (wrap, wrap, nearest), placement, strength))


def _same_image(a: Signal, b: Signal) -> bool:
    return bool(a.texture and b.texture and a.texture.node.image == b.texture.node.image)
