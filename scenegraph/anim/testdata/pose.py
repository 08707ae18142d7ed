"""Write where Blender puts a character's vertices at given times, in glTF's axes.

    blender -b --factory-startup --python-exit-code 1 --python pose.py -- build|import MODEL OUT.json CLIP@SECONDS...

"build" makes a character and exports it to MODEL; its figures come from the original, not
from the export. "import" reads MODEL. An empty CLIP is the one that is playing already.
"""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy
from bpy.types import Object
from mathutils import Euler

numpy.bool = bool  # type: ignore[attr-defined]  # the glTF importer of Blender 3.4 needs it

BONES = ["hips", "chest", "head"]


def make_armature() -> Object:
    bpy.ops.object.armature_add(location=(0.5, -0.25, 0.1), rotation=(0.1, 0, 0.4))
    rig = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones.remove(bones[0])
    for i, name in enumerate(BONES):
        bone = bones.new(name)
        bone.head, bone.tail, bone.roll = (0.05 * i, 0, 0.6 * i), (0.05 * (i + 1), 0, 0.6 * (i + 1)), 0.3 * i
        bone.parent = bones[BONES[i - 1]] if i else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def make_body(rig: Object) -> Object:
    rings, sides = 10, 8
    points = [
        (0.2 * math.cos(math.tau * s / sides), 0.15 * math.sin(math.tau * s / sides), 0.2 * r)
        for r in range(rings)
        for s in range(sides)
    ]
    faces = [
        (r * sides + s, r * sides + (s + 1) % sides, (r + 1) * sides + (s + 1) % sides, (r + 1) * sides + s)
        for r in range(rings - 1)
        for s in range(sides)
    ]
    mesh = bpy.data.meshes.new("body")
    mesh.from_pydata(points, [], faces)
    body = bpy.data.objects.new("body", mesh)
    bpy.context.collection.objects.link(body)
    body.parent = rig
    body.modifiers.new("skin", "ARMATURE").object = rig
    for i, name in enumerate(BONES):
        group = body.vertex_groups.new(name=name)
        for v, point in enumerate(points):
            if (weight := 1 - abs(point[2] - 0.6 * i - 0.3) / 0.95) > 0:
                group.add([v], weight, "REPLACE")
    body.shape_key_add(name="Basis")
    for key in body.shape_key_add(name="Fat", from_mix=False).data:
        key.co.x, key.co.y = 1.8 * key.co.x, 1.5 * key.co.y
    for key in body.shape_key_add(name="Lean", from_mix=False).data:
        key.co.y += 0.1 * key.co.z**2
    return body


def build(model: str) -> None:
    rig = make_armature()
    morphs = make_body(rig).data.shape_keys.key_blocks
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius1=0.2, depth=0.3, location=(0, 0.1, 0.05))
    hat = bpy.context.object
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "head"
    for step, frame in enumerate([0, 12, 30, 48]):
        for i, bone in enumerate(rig.pose.bones):
            if step:  # the exporter misplaces a bone's child unless the armature starts at rest
                sin, cos = math.sin(1.7 * step + i), math.cos(1.7 * step + i)
                bone.rotation_quaternion = Euler((0.7 * sin, 0.9 * cos, 0.2 * step)).to_quaternion()
                bone.location, bone.scale = (0.05 * step, 0, 0.1 * sin), [1 + 0.15 * cos] * 3
            for path in ("location", "rotation_quaternion", "scale"):
                bone.keyframe_insert(path, frame=frame)
        for morph, weights in zip(morphs[1:], [(0, 1, 0.3, 0.6), (0.5, 0, 1, 0.2)], strict=True):
            morph.value = weights[step]
            morph.keyframe_insert("value", frame=frame)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 0, 48
    scene.frame_set(0)
    bpy.ops.export_scene.gltf(filepath=model, export_nla_strips=False)


def play(clip: str) -> None:
    for thing in bpy.context.scene.objects:
        for track in thing.animation_data.nla_tracks if thing.animation_data else []:
            if track.name == clip:
                thing.animation_data.action = track.strips[0].action


def vertices(seconds: float) -> list[dict[str, float]]:
    scene = bpy.context.scene
    fraction, frame = math.modf(seconds * scene.render.fps)
    scene.frame_set(int(frame), subframe=fraction)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in scene.objects if thing.type == "MESH"]
    points = [mesh.matrix_world @ v.co for mesh in meshes for v in mesh.data.vertices]
    return [{"X": p.x, "Y": p.z, "Z": -p.y} for p in points]


def main() -> None:
    mode, model, out, *moments = sys.argv[sys.argv.index("--") + 1 :]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if mode == "build":
        build(model)
    else:
        bpy.ops.import_scene.gltf(filepath=model)
    poses = []
    for moment in moments:
        clip, seconds = moment.split("@")
        play(clip)
        poses.append(vertices(float(seconds)))
    Path(out).write_text(json.dumps(poses))


main()
