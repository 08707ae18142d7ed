"""Cameras and lights."""

import math
from typing import Any

from . import custom, records
from .assets import Assets
from .draft import Draft
from .names import Dep
from .records import LightKind, Projection

_LUMENS_PER_WATT = 683  # as in Blender's glTF exporter


def camera(assets: Assets, obj: Any) -> Dep:
    data, render, metres = obj.data, assets.scene.render, assets.space.metres
    if data.type == "PANO" or data.shift_x or data.shift_y:
        assets.report.warn(obj, "a camera cannot be panoramic or shifted, so it becomes a plain one")
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    fitted_to_height = {"VERTICAL": 1, "HORIZONTAL": aspect}.get(data.sensor_fit, max(aspect, 1))
    fields = {"aspect": aspect, "near": data.clip_start * metres, "far": data.clip_end * metres}
    if data.type == "ORTHO":
        fields.update(projection=Projection.ORTHOGRAPHIC, half_height=data.ortho_scale * metres / fitted_to_height / 2)
    else:
        sensor = (data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width) / fitted_to_height
        fields.update(
            projection=Projection.PERSPECTIVE, field_of_view=2 * math.degrees(math.atan2(sensor / 2, data.lens))
        )
    record = records.CAMERA.pack(**fields)
    return assets.add(data, Draft(assets.name("camera", data), "Camera", record, props=custom.props(data)))


def light(assets: Assets, obj: Any) -> Dep:
    data, metres = obj.data, assets.space.metres
    lumens = data.energy * 2 ** getattr(data, "exposure", 0) * _LUMENS_PER_WATT
    fields = {"kind": LightKind.POINT, "intensity": lumens * metres**2 / (4 * math.pi)}
    if data.type == "SUN":
        fields.update(kind=LightKind.DIRECTIONAL, intensity=lumens)
    elif data.type == "SPOT":
        outer = math.degrees(data.spot_size) / 2
        fields.update(kind=LightKind.SPOT, inner_cone=outer * (1 - data.spot_blend), outer_cone=outer)
    elif data.type == "AREA":
        assets.report.warn(obj, "an area light becomes a wide spot light")
        fields.update(kind=LightKind.SPOT, intensity=lumens * metres**2 / math.pi, outer_cone=90)
    if data.type != "SUN" and data.use_custom_distance:
        fields.update(range=data.cutoff_distance * metres)
    record = records.LIGHT.pack(color=data.color[:], **fields)
    return assets.add(data, Draft(assets.name("light", data), "Light", record, props=custom.props(data)))
