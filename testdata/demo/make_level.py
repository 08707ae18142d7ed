"""Build the demo level, a stone quarry at golden hour, and export it as level.glb beside this file.

Run it with Blender 3.4, from any folder:

    blender -b --factory-startup --python-exit-code 1 --python testdata/demo/make_level.py

The layout and textures are seeded, so one build of Blender writes the same bytes every time.
"""

import math
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import bpy
from bpy.types import Object
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).resolve().parent))  # Blender does not put a script's folder on the path.

import models
import palette
from models import Point, Shape, polar

OUTPUT = Path(__file__).resolve().with_name("level.glb")
SEED = 7
ISLAND_RADIUS = 18.0
PIT_RADIUS = 9.5
BENCH_WIDTH = 1.75
BENCH_COURSES = (2, 4, 6, 8, 8)  # How many courses of rock each bench has, from the pit outwards.
COURSE_HEIGHT = 1.0
STRATA = ("Ironstone", "Sandstone", "Limestone", "Sandstone", "Ironstone", "Limestone", "Sandstone", "Limestone")
POOL = Vector((-4.5, -5.5, 0))
SWING_FRAMES = 192


def snap(values: Point) -> list[float]:
    """Round to multiples of 1/64, which take few digits in the file's JSON."""
    return [round(v * 64) / 64 for v in values]


def node(name: str, parent: Object | None, data: bpy.types.ID | None = None, at: Point = (0, 0, 0)) -> Object:
    """Add an object at a position in its parent's space."""
    obj = bpy.data.objects.new(name, data)
    obj.parent, obj.location = parent, snap(at)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def pool_outline(angle: float, scale: float, z: float = 0) -> Vector:
    """Return a point of the shore, scaled about the middle of the pool."""
    return POOL + polar(scale * (3.7 + 0.5 * math.cos(2 * angle + 0.6) + 0.3 * math.sin(3 * angle)), angle, z)


def hill_courses(angle: float, bench: int) -> int:
    """Return the height of the hill before any stone was cut: highest at the back, gone at the front."""
    away = abs(angle - math.pi / 2) / math.radians(98 + 4 * bench)
    return round(9.2 * (1 - away**1.9) + 0.6 * math.sin(7 * angle + bench))


class Level:
    """Lays out linked duplicates of the meshes in models under one root node."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.counts: Counter[str] = Counter()
        self.root = node("Quarry", None)
        self.plants = node("Plants", self.root)
        self.rubble = node("LooseStone", self.root)

    def place(self, mesh: str, parent: Object, at: Point, turn: float = 0, size: Point = (1, 1, 1)) -> Object:
        """Add a numbered instance of the named mesh, turned about Z."""
        self.counts[mesh] += 1
        obj = node(f"{mesh}_{self.counts[mesh]:03}", parent, bpy.data.meshes[mesh], at)
        obj.rotation_euler.z, obj.scale = turn, snap(size)
        return obj

    def scatter(self, mesh: str, parent: Object, at: Point, smallest: float, largest: float) -> None:
        """Add an instance of random size and heading."""
        self.place(mesh, parent, at, self.rng.uniform(0, math.tau), [self.rng.uniform(smallest, largest)] * 3)

    def nearby(self, at: Vector, reach: float) -> Vector:
        """Return a random point within reach, at the same height."""
        return at + polar(reach * math.sqrt(self.rng.random()), self.rng.uniform(0, math.tau))

    def add_ground(self) -> None:
        """Add the plinth, the quarry floor, the pool and the meadow along the front."""
        ground = node("Ground", self.root)
        plinth = Shape().lathe("Plinth", [(19.6, -2.75), (19.6, -2.25), (19.2, -2)], 64)
        node("Plinth", ground, plinth.build("Plinth"))
        angles = [math.tau * i / 32 for i in range(32)]
        shore, bed = ([pool_outline(a, scale, z) for a in angles] for scale, z in ((1, 0), (0.6, -1.3)))
        floor = Shape().loft("Gravel", [[polar(ISLAND_RADIUS - 0.4, a) for a in angles], shore], capped=False)
        floor.loft("PoolBed", [shore, bed], capped=False).cap("PoolBed", bed)
        node("Floor", ground, floor.build("Floor", tile=12))
        water = Shape().cap("Water", [pool_outline(a, 1, -0.15) for a in angles])
        node("Pool", ground, water.build("Pool"))
        for i in range(46):
            self.scatter("Rubble", self.rubble, pool_outline(self.rng.uniform(0, math.tau), 1.02), 0.3, 0.6 + i / 80)

        foundation = node("Foundation", ground)
        for course, i in product(range(2), range(60)):
            angle = math.tau * (i + course / 2) / 60
            at = polar(ISLAND_RADIUS - 0.5 - course / 4 + self.rng.uniform(0, 0.3), angle, course - 2.03)
            stone = ("Bedrock", "Ironstone")[course] + self.rng.choice("AB")
            self.place(stone, foundation, at, angle, (2, 2, 1))

        arc = [math.radians(175 + 190 * i / 40) for i in range(41)]
        inner = [polar(14.4 + 0.7 * math.sin(5 * a) + self.rng.uniform(0, 0.5), a, 0.06) for a in arc]
        outer = [polar(ISLAND_RADIUS + self.rng.uniform(0.2, 0.45), a, 0.06) for a in arc]
        drop = Vector((0, 0, 0.3))
        meadow = Shape().loft("Grass", [[a, a - drop, b - drop, b][::-1] for a, b in zip(inner, outer, strict=True)])
        node("Meadow", ground, meadow.build("Meadow"))
        for mesh, count, largest in (("Tuft", 170, 1.3), ("Bush", 22, 1.4)):
            for _ in range(count):
                at = polar(self.rng.uniform(14.6, 17.8), self.rng.uniform(arc[3], arc[-4]))
                self.scatter(mesh, self.plants, at, 0.6, largest)
        for mesh, degrees in (("Maple", 212), ("Pine", 203), ("Birch", 222), ("Pine", 337), ("Birch", 328)):
            self.scatter(mesh, self.plants, polar(16.6, math.radians(degrees)), 1.1, 1.4)
        for i in range(11):
            angle = math.radians(268 + 4.3 * i)
            self.place("Fence", ground, polar(17.2, angle), angle + math.pi / 2)

    def add_terraces(self) -> None:
        """Add the benches, as columns of rock that are turfed wherever the hill is still uncut."""
        terraces = node("Terraces", self.root)
        for bench, limit in enumerate(BENCH_COURSES):
            group = node(f"Bench_{bench + 1}", terraces)
            radius = PIT_RADIUS + BENCH_WIDTH * (bench + 0.5)
            columns = round(math.tau * radius / 1.9)
            for i in range(columns):
                angle = math.tau * (i / columns - 0.25)
                hill = hill_courses(angle, bench)
                courses = min(hill, limit)
                if courses < 1:
                    continue
                for course in range(courses):
                    at = polar(radius + self.rng.uniform(-0.16, 0.16), angle, course * COURSE_HEIGHT)
                    size = (BENCH_WIDTH + 0.35, 2.1, COURSE_HEIGHT + 0.04)
                    turn = angle + self.rng.uniform(-0.05, 0.05)
                    self.place(STRATA[course] + self.rng.choice("AB"), group, at, turn, size)
                top = polar(radius, angle, courses * COURSE_HEIGHT)
                if limit == BENCH_COURSES[-1] or hill < limit:
                    self.grow(group, top, angle, wooded=bench >= 3)
                else:
                    for _ in range(self.rng.randrange(4)):
                        self.scatter("Rubble", self.rubble, self.nearby(top, 0.7), 0.15, 0.5)
        for bench, degrees in ((0, 72), (1, 84), (2, 106), (3, 92), (0, 138)):
            angle = math.radians(degrees)
            at = polar(PIT_RADIUS + BENCH_WIDTH * bench - 0.25, angle, 2 * bench * COURSE_HEIGHT)
            self.place("Ladder", terraces, at, angle)

    def grow(self, bench: Object, top: Vector, angle: float, *, wooded: bool) -> None:
        """Cover the top of a column with turf and plants."""
        thickness = self.rng.uniform(0.28, 0.42)
        self.place("Turf", bench, top - Vector((0, 0, 0.1)), angle, (BENCH_WIDTH + 0.7, 2.4, thickness))
        top = top + Vector((0, 0, thickness - 0.12))
        for _ in range(3):
            self.scatter("Tuft", self.plants, self.nearby(top, 0.9), 0.6, 1.2)
        if wooded and self.rng.random() < 0.55:
            tree = self.rng.choices(("Pine", "Birch", "Maple"), (6, 2, 1))[0]
            self.scatter(tree, self.plants, self.nearby(top, 0.5), 0.7, 1.3)
        elif self.rng.random() < 0.4:
            self.scatter("Bush", self.plants, self.nearby(top, 0.5), 0.6, 1.2)

    def add_crane(self) -> None:
        """Add the crane and its looping animation."""
        parts = {}
        parent = node("Crane", self.root, at=(-3.5, 1.5, 0))
        for name, z in (("Base", 0), ("Mast", 0.625), ("Jib", 3), ("Rope", 0), ("Hook", -models.ROPE_LENGTH)):
            at = models.JIB_TIP if name == "Rope" else (0, 0, z)
            parent = parts[name] = node(f"Crane{name}", parent, bpy.data.meshes[f"Crane{name}"], at)
        node("CraneBlock", parent, bpy.data.meshes["CutBlock"], (0, 0, -2)).scale = (1.75, 1.125, 1)

        mast = parts["Mast"]
        for frame, degrees in ((0, -5), (SWING_FRAMES // 2, -70), (SWING_FRAMES, -5)):
            mast.rotation_euler.z = math.radians(degrees)
            mast.keyframe_insert("rotation_euler", index=2, frame=frame)
        mast.animation_data.action.name = "Swing"
        scene = bpy.context.scene
        scene.frame_start, scene.frame_end = 0, SWING_FRAMES
        scene.frame_set(0)

    def add_railway(self) -> None:
        """Add a curve of track from the rock face to a barrier, with three loaded carts."""
        railway = node("Railway", self.root)
        centre, radius = Vector((19, -7, 0)), 17.0
        for i in range(36):
            angle = math.radians(133 + 2.1 * i)
            at, heading = centre + polar(radius, angle), angle + math.pi / 2
            self.place("Track", railway, at, heading)
            if i not in (13, 17, 27):
                continue
            cart = self.place("Cart", railway, at + Vector((0, 0, 0.2)), heading)
            for x, y in product((-0.5, 0.5), (-models.GAUGE, models.GAUGE)):
                self.place("Wheel", cart, (x, y, 0.25))
            for x, y in product((-0.45, 0, 0.45), (-0.2, 0.2)):
                self.scatter("Rubble", cart, (x, y, 1.05), 0.45, 0.7)
        self.place("Fence", railway, at, angle, (1.25, 2, 1))

    def add_yard(self) -> None:
        """Add the hut, the stacks of cut blocks and the spoil."""
        yard = node("Yard", self.root)
        hut = node("Hut", yard, bpy.data.meshes["Hut"], (9.25, -6.5, 0))
        hut.rotation_euler.z = math.radians(-28)
        for at in ((-2.7, -0.6, 0), (-2.8, 0.3, 0), (2.7, -1.2, 0)):
            self.place("Barrel", hut, at)
        stacks = (((-0.5, 6, 0), 0.1, 3), ((-2.5, -11.75, 0), -0.15, 2), ((-10, -6.5, 0), 2.1, 2), ((7, -1, 0), 1, 2))
        for number, (at, turn, layers) in enumerate(stacks, 1):
            stack = node(f"Stack_{number}", yard, at=at)
            stack.rotation_euler.z = turn
            for layer in range(layers):
                across = layers - layer
                for i, y in product(range(across), (-0.5, 0.5)):
                    spot = ((i - (across - 1) / 2) * 1.5, y, layer * 0.75)
                    self.place("CutBlock", stack, spot, self.rng.uniform(-0.08, 0.08), (1.375, 0.875, 0.75))
        for _ in range(130):
            at = polar(PIT_RADIUS - 0.2 - self.rng.expovariate(1.8), self.rng.uniform(0, math.pi))
            self.scatter("Rubble", self.rubble, at, 0.15, 0.7)
        for heap, _ in product(((6.5, -11.5, 0), (-7.5, -0.5, 0), (-7.5, -11, 0)), range(18)):
            self.scatter("Rubble", self.rubble, self.nearby(Vector(heap), 1.3), 0.15, 0.75)

    def add_lanterns(self) -> None:
        """Add lantern posts that share one point light. The two at the gate are mirror images."""
        lanterns = node("Lanterns", self.root)
        flame = bpy.data.lights.new("Flame", "POINT")
        flame.color, flame.energy = (1, 0.5, 0.15), 50
        for at, flip in (((1.25, -13.25, 0), 1), ((5.25, -12.75, 0), -1), ((-8.5, 2, 0), 1), ((0.75, -2, 0), 1)):
            post = self.place("LanternPost", lanterns, at, size=(flip, 1, 1))
            lantern = self.place("Lantern", post, (0.625, 0, 2.4))
            # The light hangs below the glass, which would otherwise shadow it.
            node(f"{lantern.name}_Light", lantern, flame, (0, 0, -0.875))

    def add_view(self) -> None:
        """Add the camera, a low sun, and two cool lights that stand in for the sky, which glTF cannot carry."""
        view = node("View", self.root)

        def aim(data: bpy.types.ID, azimuth: float, elevation: float) -> Object:
            up = math.radians(elevation)
            offset = polar(math.cos(up), math.radians(azimuth), math.sin(up)) * 68
            obj = node(data.name, view, data, offset + Vector((0, 0, 0.25)))
            obj.rotation_euler = offset.to_track_quat("Z", "Y").to_euler()
            return obj

        for name, color, energy, azimuth, elevation in (
            ("Sun", (1, 0.68, 0.36), 4.6, -132, 21),
            ("SkyAbove", (0.5, 0.58, 1), 0.55, -40, 70),
            ("SkyFront", (0.6, 0.55, 1), 0.4, -55, 25),
        ):
            light = bpy.data.lights.new(name, "SUN")
            light.color, light.energy = color, energy
            aim(light, azimuth, elevation)
        camera = bpy.data.cameras.new("Camera")
        camera.lens, camera.clip_start, camera.clip_end = 50, 1, 200
        scene = bpy.context.scene
        scene.camera = aim(camera, -80, 27)
        scene.render.resolution_x, scene.render.resolution_y = 1500, 1000  # Sets the camera's aspect ratio.


def main() -> None:
    """Build the level in an empty file and export it."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.name = "Quarry"
    rng = Random(SEED)
    with tempfile.TemporaryDirectory() as textures:
        palette.create_materials(Path(textures), SEED)
        models.build_landscape(rng)
        models.build_crane()
        models.build_props()
        level = Level(rng)
        level.add_ground()
        level.add_terraces()
        level.add_crane()
        level.add_railway()
        level.add_yard()
        level.add_lanterns()
        level.add_view()
        bpy.ops.export_scene.gltf(filepath=str(OUTPUT), export_cameras=True, export_lights=True, export_tangents=True)


if __name__ == "__main__":
    main()
