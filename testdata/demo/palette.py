"""The level's materials and their generated textures, built only from nodes that glTF can express."""

from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

Color = tuple[float, float, float]
Pixels = NDArray[np.float64]

PLAIN: dict[str, Color] = {
    "Grass": (0.21, 0.30, 0.045),
    "Tuft": (0.36, 0.40, 0.07),
    "Pine": (0.04, 0.15, 0.07),
    "LeafGold": (0.80, 0.40, 0.04),
    "LeafRed": (0.62, 0.13, 0.03),
    "Bark": (0.13, 0.065, 0.035),
    "Roof": (0.45, 0.085, 0.05),
    "Plaster": (0.85, 0.76, 0.60),
    "Rope": (0.62, 0.48, 0.27),
    "Paint": (0.04, 0.22, 0.27),
    "PoolBed": (0.25, 0.65, 0.62),
    "Plinth": (0.06, 0.035, 0.03),
}
STONE: dict[str, Color] = {
    "Bedrock": (0.30, 0.22, 0.19),
    "Ironstone": (0.66, 0.37, 0.22),
    "Sandstone": (0.80, 0.58, 0.36),
    "Limestone": (0.86, 0.73, 0.55),
    "Marble": (0.95, 0.93, 0.88),
}


def opaque(color: Color) -> tuple[float, float, float, float]:
    """Return a linear colour as the RGBA that a shader socket takes."""
    return (*color, 1.0)


def noise(rng: np.random.Generator, size: int, across: float, down: float) -> Pixels:
    """Return a tiling field in [0, 1] with about the given number of features along each axis."""
    frequency = np.fft.fftfreq(size, 1 / size)
    falloff = np.exp(-((frequency[None, :] / across) ** 2 + (frequency[:, None] / down) ** 2))
    field = np.fft.ifft2(np.fft.fft2(rng.random((size, size))) * falloff).real
    return (field - field.min()) / np.ptp(field)


def normal_map(height: Pixels, depth: float) -> Pixels:
    """Encode the slopes of a tiling height field as tangent-space normals."""
    du, dv = ((np.roll(height, 1, axis) - np.roll(height, -1, axis)) * depth for axis in (1, 0))
    normal = np.dstack([du, dv, np.ones_like(height)])
    return normal / np.linalg.norm(normal, axis=2, keepdims=True) / 2 + 0.5


def save_image(path: Path, rgb: Pixels) -> bpy.types.Image:
    """Write a PNG or JPEG, as the suffix says, and load it so that the exporter embeds that very file."""
    height, width, _ = rgb.shape
    canvas = bpy.data.images.new("Canvas", width, height)
    canvas.pixels.foreach_set(np.dstack([rgb, np.ones((height, width))]).astype(np.float32).ravel())
    canvas.filepath_raw = str(path)
    canvas.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    canvas.save()
    bpy.data.images.remove(canvas)
    return bpy.data.images.load(str(path))


def add_material(name: str, color: Color, roughness: float = 0.9) -> bpy.types.ShaderNode:
    """Create a single-sided material and return its Principled BSDF."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.use_backface_culling = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = opaque(color)
    shader.inputs["Roughness"].default_value = roughness
    return shader


def add_textured(name: str, tint: Color, albedo: bpy.types.Image, normals: bpy.types.Image | None = None) -> None:
    """Create a material whose base colour is a texture times a tint."""
    shader = add_material(name, tint)
    nodes, links = shader.id_data.nodes, shader.id_data.links

    def sample(image: bpy.types.Image) -> bpy.types.NodeSocket:
        node = nodes.new("ShaderNodeTexImage")
        node.image = image
        return node.outputs["Color"]

    multiply = nodes.new("ShaderNodeMix")
    multiply.data_type, multiply.blend_type = "RGBA", "MULTIPLY"
    socket = {s.identifier: s for s in (*multiply.inputs, *multiply.outputs)}
    socket["Factor_Float"].default_value = 1
    socket["B_Color"].default_value = opaque(tint)
    links.new(sample(albedo), socket["A_Color"])
    links.new(socket["Result_Color"], shader.inputs["Base Color"])
    if normals:
        decode = nodes.new("ShaderNodeNormalMap")
        links.new(sample(normals), decode.inputs["Color"])
        links.new(decode.outputs["Normal"], shader.inputs["Normal"])


def create_materials(folder: Path, seed: int) -> None:
    """Create every material. The textures are written to folder, which must outlive the export."""
    rng = np.random.default_rng(seed)
    strata = 0.7 * noise(rng, 64, 1.5, 9) + 0.3 * noise(rng, 64, 12, 12)
    stone = save_image(folder / "stone.png", np.dstack([0.80 + 0.20 * strata] * 3))
    relief = save_image(folder / "stone_normal.png", normal_map(strata, 1.6))
    relief.colorspace_settings.name = "Non-Color"
    grain = 0.72 + 0.28 * noise(rng, 64, 24, 2)
    grain[:, ::16] *= 0.7
    planks = save_image(folder / "planks.png", np.dstack([grain] * 3))
    drifts = 0.6 * noise(rng, 256, 5, 5) + 0.4 * noise(rng, 256, 70, 70)
    gravel = save_image(folder / "gravel.jpg", (0.70, 0.57, 0.43) + drifts[..., None] * (0.24, 0.26, 0.25))

    for name, color in PLAIN.items():
        add_material(name, color)
    for name, tint in STONE.items():
        add_textured(name, tint, stone, relief)
    add_textured("Timber", (0.27, 0.105, 0.04), planks)
    add_textured("Gravel", (1, 1, 1), gravel)
    add_material("Iron", (0.16, 0.16, 0.19), roughness=0.5).inputs["Metallic"].default_value = 0.6
    add_material("Glow", (0.1, 0.05, 0.01)).inputs["Emission"].default_value = opaque((1, 0.62, 0.16))
    add_material("Water", (0.01, 0.33, 0.42), roughness=0.2).inputs["Alpha"].default_value = 0.6
    bpy.data.materials["Water"].blend_method = "BLEND"
