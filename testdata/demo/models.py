"""The level's meshes: flat-shaded, in metres, Z up, each with its origin where it stands or hangs."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from random import Random

import bpy
from mathutils import Vector

Point = Sequence[float]

GAUGE = 0.45  # From the middle of the track to each rail.
JIB_TIP = (7.0, 0.0, 4.0)
MAST_HEIGHT = 8.0
ROPE_LENGTH = 2.75


def polar(radius: float, angle: float, z: float = 0) -> Vector:
    """Return the point with the given cylindrical coordinates."""
    return Vector((radius * math.cos(angle), radius * math.sin(angle), z))


class Shape:
    """A mesh under construction. Each method adds a part in the named material."""

    def __init__(self) -> None:
        self.faces: list[tuple[str, Sequence[Point]]] = []

    def loft(self, material: str, rings: Sequence[Sequence[Point]], *, capped: bool = True) -> "Shape":
        """Skin anticlockwise rings of equal length, listed from bottom to top."""
        for low, high in pairwise(rings):
            self.faces += [(material, (low[i - 1], low[i], high[i], high[i - 1])) for i in range(len(low))]
        if capped:
            self.cap(material, rings[0][::-1]).cap(material, rings[-1])
        return self

    def cap(self, material: str, ring: Sequence[Point]) -> "Shape":
        """Fill a convex ring with triangles: tangents cannot be computed for larger polygons."""
        self.faces += [(material, (ring[0], a, b)) for a, b in pairwise(ring[1:])]
        return self

    def box(self, material: str, foot: Point, size: Point, flare: float = 1) -> "Shape":
        """Add a box that stands on foot, its top scaled by flare."""
        corners = [Vector((x * size[0] / 2, y * size[1] / 2, 0)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        low, high = Vector(foot), Vector(foot) + Vector((0, 0, size[2]))
        return self.loft(material, [[low + c for c in corners], [high + c * flare for c in corners]])

    def beam(self, material: str, start: Point, end: Point, width: float, sides: int = 4) -> "Shape":
        """Add a prism between two points."""
        turn = (Vector(end) - Vector(start)).to_track_quat("Z", "Y")
        ring = [turn @ polar(width / math.sqrt(2), math.tau * (i + 0.5) / sides) for i in range(sides)]
        return self.loft(material, [[Vector(centre) + p for p in ring] for centre in (start, end)])

    def lathe(self, material: str, profile: Sequence[tuple[float, float]], sides: int) -> "Shape":
        """Revolve (radius, height) pairs about Z."""
        return self.loft(material, [[polar(r, math.tau * i / sides, z) for i in range(sides)] for r, z in profile])

    def roughen(self, rng: Random, amount: float) -> "Shape":
        """Move every corner so far by up to amount along each axis, keeping shared corners together."""
        corners = dict.fromkeys(tuple(p) for _, face in self.faces for p in face)
        moved = {p: [c + rng.uniform(-amount, amount) for c in p] for p in corners}
        self.faces = [(material, [moved[tuple(p)] for p in face]) for material, face in self.faces]
        return self

    def build(self, name: str, tile: float = 0) -> bpy.types.Mesh:
        """Create the mesh. A nonzero tile adds box-projected UVs that repeat every tile metres."""
        index: dict[tuple[float, ...], int] = {}
        faces = [[index.setdefault(tuple(p), len(index)) for p in face] for _, face in self.faces]
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(list(index), [], faces)
        for polygon, (material, _) in zip(mesh.polygons, self.faces, strict=True):
            if material not in mesh.materials:
                mesh.materials.append(bpy.data.materials[material])
            polygon.material_index = mesh.materials.find(material)
        if tile:
            uvs = mesh.uv_layers.new().data
            for polygon in mesh.polygons:
                facing = [abs(c) for c in polygon.normal]
                u, v = ((1, 2), (0, 2), (0, 1))[facing.index(max(facing))]
                for loop, vertex in zip(polygon.loop_indices, polygon.vertices, strict=True):
                    position = mesh.vertices[vertex].co
                    uvs[loop].uv = position[u] / tile, position[v] / tile
        return mesh


def chamfered(material: str, bevel: float) -> Shape:
    """Return a unit cube with its upright and top edges cut off."""

    def ring(half: float, z: float) -> list[Point]:
        a, b = half, half - bevel
        return [(x, y, z) for x, y in ((a, -b), (a, b), (b, a), (-b, a), (-a, b), (-a, -b), (-b, -a), (b, -a))]

    return Shape().loft(material, [ring(0.5, 0), ring(0.5, 1 - bevel), ring(0.5 - bevel, 1)])


def build_landscape(rng: Random) -> None:
    """Create the rocks and plants."""
    for stone, variant in product(("Bedrock", "Ironstone", "Sandstone", "Limestone"), "AB"):
        chamfered(stone, 0.07).roughen(rng, 0.025).build(stone + variant, tile=1)
    chamfered("Marble", 0.04).build("CutBlock", tile=1)
    chamfered("Grass", 0.14).roughen(rng, 0.02).build("Turf")
    ball = [(0.35, -0.1), (0.55, 0.25), (0.45, 0.6), (0.18, 0.8)]
    Shape().lathe("Limestone", ball[:3], 5).roughen(rng, 0.12).build("Rubble", tile=1)
    Shape().lathe("Tuft", ball, 6).roughen(rng, 0.07).build("Bush")
    pine = Shape().lathe("Bark", [(0.16, 0), (0.12, 0.8)], 5)
    for radius, z in ((1.0, 0.6), (0.8, 1.4), (0.55, 2.2)):
        pine.lathe("Pine", [(radius, z), (0.06, z + 1.35)], 7)
    pine.roughen(rng, 0.04).build("Pine")
    for name, leaves in (("Birch", "LeafGold"), ("Maple", "LeafRed")):
        crown = Shape().lathe(leaves, [(0.45, 1.0), (1.05, 1.5), (1.05, 2.1), (0.7, 2.7), (0.25, 3.0)], 7)
        crown.roughen(rng, 0.14).lathe("Bark", [(0.17, 0), (0.1, 1.3)], 5).build(name)
    tuft = Shape()
    for i in range(3):
        root = [polar(0.07, i * 2.1) + polar(0.07, math.tau * k / 3) for k in range(3)]
        tuft.faces += [("Tuft", (root[k - 1], root[k], polar(0.2, i * 2.1, 0.3 + i / 12))) for k in range(3)]
    tuft.build("Tuft")


def build_crane() -> None:
    """Create one mesh for each moving part of the crane."""
    base = Shape().lathe("Bedrock", [(1.7, 0), (1.55, 0.5)], 8)
    base.lathe("Iron", [(1.1, 0.5), (1.1, 0.625)], 12).build("CraneBase", tile=1)
    top = (0, 0, MAST_HEIGHT)
    mast = Shape().beam("Timber", (0, 0, 0), top, 0.45).box("Timber", (-0.6, 0, 0), (3.4, 1.7, 0.25))
    for side in (-0.7, 0.7):
        mast.beam("Timber", (-2.1, side, 0.2), (0, 0, MAST_HEIGHT - 0.8), 0.2)
        mast.beam("Timber", (0.9, side, 0.2), (0, 0, 2.6), 0.2)
    for z in (2.7, 5.0, MAST_HEIGHT - 0.4):
        mast.box("Iron", (0, 0, z), (0.54, 0.54, 0.22))
    mast.beam("Rope", (-0.7, -0.45, 0.7), (-0.7, 0.45, 0.7), 0.55, 8).box("Sandstone", (-1.7, 0, 0.25), (1, 1, 1))
    mast.beam("Rope", top, Vector(JIB_TIP) + Vector((0, 0, 3)), 0.08).build("CraneMast", tile=1)
    jib, tip = Shape(), Vector(JIB_TIP)
    for side in (-1, 1):
        jib.beam("Timber", (0, side * 0.36, 0), tip + Vector((0, side * 0.14, 0)), 0.27)
    for step in range(1, 6):
        jib.beam("Timber", tip * step / 6 - Vector((0, 0.42, 0)), tip * step / 6 + Vector((0, 0.42, 0)), 0.15)
    jib.beam("Iron", tip - Vector((0, 0.1, 0)), tip + Vector((0, 0.1, 0)), 0.55, 8).build("CraneJib", tile=1)
    Shape().beam("Rope", (0, 0, -ROPE_LENGTH), (0, 0, 0), 0.09).build("CraneRope")
    hook = Shape().lathe("Iron", [(0.06, -0.3), (0.22, -0.1), (0.1, 0.2)], 6)
    for x, y in product((-0.55, 0.55), (-0.57, 0.57)):
        hook.beam("Bark", (0, 0, -0.25), (x, y, -1), 0.07).beam("Bark", (x, y, -1), (x, y, -2), 0.07)
    hook.build("CraneHook")


def build_props() -> None:
    """Create the railway, the hut and the smaller things that people left about."""
    track = Shape().box("Timber", (0, 0, 0), (0.24, 1.35, 0.1))
    for side in (-GAUGE, GAUGE):
        track.box("Iron", (0, side, 0.1), (0.68, 0.09, 0.1))
    track.build("Track", tile=1)
    cart = Shape().box("Paint", (0, 0, 0.3), (1.3, 0.8, 0.7), flare=1.3)
    cart.box("Iron", (0, 0, 0.95), (1.8, 1.14, 0.1)).box("Iron", (0, 0, 0.2), (2, 0.3, 0.1)).build("Cart")
    Shape().beam("Iron", (0, -0.06, 0), (0, 0.06, 0), 0.36, 8).build("Wheel")

    hut = Shape().box("Bedrock", (0, 0, 0), (4.2, 3.2, 0.35))
    gable = [(-1.5, 0.35), (1.5, 0.35), (1.5, 2.3), (0, 3.5), (-1.5, 2.3)]
    hut.loft("Plaster", [[(x, y, z) for y, z in gable] for x in (-2, 2)])
    for side in (-1, 1):
        slope = [(0, 3.5), (side * 1.9, 2), (side * 1.9, 2.2), (0, 3.7)][::side]
        hut.loft("Roof", [[(x, y, z) for y, z in slope] for x in (-2.35, 2.35)])
        hut.box("Glow", (side * 1.2, -1.5, 1), (0.65, 0.08, 0.7)).box("Glow", (side * 2, 0, 1.2), (0.08, 0.9, 0.8))
        hut.box("Timber", (side * 1.2, -1.5, 1), (0.07, 0.12, 0.7)).box("Timber", (side * 2, 0, 1.2), (0.12, 0.07, 0.8))
        for y in (-1.45, 1.45):
            hut.box("Timber", (side * 1.95, y, 0.35), (0.22, 0.22, 1.95))
    hut.box("Paint", (0, -1.5, 0.35), (0.85, 0.1, 1.55)).box("Ironstone", (1.2, 0.5, 2.8), (0.6, 0.6, 1.6))
    hut.build("Hut", tile=1)

    post = Shape().beam("Timber", (0, 0, 0), (0, 0, 2.6), 0.14).beam("Timber", (-0.15, 0, 2.45), (0.75, 0, 2.45), 0.1)
    post.beam("Timber", (0, 0, 2), (0.4, 0, 2.45), 0.07).build("LanternPost", tile=1)
    lantern = Shape().box("Iron", (0, 0, -0.2), (0.44, 0.44, 0.2), flare=0.15)
    lantern.box("Glow", (0, 0, -0.6), (0.24, 0.24, 0.4), flare=1.4).build("Lantern")
    ladder = Shape()
    for y in (-0.28, 0.28):
        ladder.beam("Timber", (-0.8, y, 0), (0, y, 2.5), 0.1)
    for rung in range(1, 7):
        x, z = 0.8 * (rung / 7 - 1), 2.5 * rung / 7
        ladder.beam("Timber", (x, -0.28, z), (x, 0.28, z), 0.07)
    ladder.build("Ladder", tile=1)
    barrel = Shape().lathe("Timber", [(0.3, 0), (0.38, 0.3), (0.38, 0.6), (0.3, 0.9)], 8)
    barrel.lathe("Iron", [(0.4, 0.4), (0.4, 0.5)], 8).build("Barrel", tile=1)
    fence = Shape().box("Timber", (0, 0, 0), (0.14, 0.14, 1))
    fence.beam("Timber", (-0.65, 0, 0.8), (0.65, 0, 0.8), 0.08).beam("Timber", (-0.65, 0, 0.45), (0.65, 0, 0.45), 0.08)
    fence.build("Fence", tile=1)
