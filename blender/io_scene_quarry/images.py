"""Texture assets, from the pixels that Blender holds."""

import os
import zlib
from collections.abc import Hashable
from typing import Any

import bpy
import numpy as np

from . import custom, records
from .assets import Assets
from .draft import Draft, Part
from .names import Dep
from .records import PixelFormat, TextureFlags
from .shading import ALPHA

_LONGEST_SIDE = 16384  # Quarry's default limit
_BYTE_SPACES = ("sRGB", "Linear", "Linear Rec.709")


def add(assets: Assets, image: Any, channel: int | None, user: Any) -> Dep | None:
    """Add an image, or one of its channels as a grey one. Return None if it cannot be read."""
    return assets.once((image, channel), lambda: _add(assets, image, channel, user))


def stamp(image: Any) -> Hashable:
    """Return something that differs if the pixels may: scripts and other programs change them without a word."""
    if image.is_dirty:
        return object()
    if image.packed_file:
        return "packed", zlib.crc32(image.packed_file.data)
    path = bpy.path.abspath(image.filepath, library=image.library)
    try:
        status = os.stat(path)
    except OSError:
        return "no file"
    return status.st_mtime_ns, status.st_size


def _add(assets: Assets, image: Any, channel: int | None, user: Any) -> Dep | None:
    assets.images.add(image)
    if image.source not in ("FILE", "GENERATED"):
        assets.report.warn(user, f'image "{image.name}" is left out: tiles, sequences and movies are not carried')
        return None
    if 0 in image.size[:]:
        file = image.filepath or "its file"
        assets.report.warn(user, f'image "{image.name}" is left out: {file} is missing or cannot be read')
        return None
    if max(image.size) > _LONGEST_SIDE:
        assets.report.warn(user, f'image "{image.name}" is left out: it is over {_LONGEST_SIDE} pixels on a side')
        return None
    space = image.colorspace_settings
    if not (image.is_float or space.is_data or space.name in _BYTE_SPACES):  # Blender has made floats linear
        assets.report.warn(user, f'image "{image.name}" is read as linear, and not as {space.name}')
    record, pixels = assets.memo.get(image, channel, lambda: _read(image, channel))
    dep = assets.name("texture", image, "" if channel is None else "RGBA"[channel])
    return assets.add(image, Draft(dep, "Texture", record, parts=[pixels], props=custom.props(image)))


def _read(image: Any, channel: int | None) -> tuple[bytes, Part]:
    width, height = image.size
    values = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(values)
    pixels = values.reshape(height, width, -1)[::-1]  # Blender's bottom row comes first
    space = image.colorspace_settings
    if not image.is_float:  # each value is a byte over 255, so this rounds in one pass
        pixels = np.multiply(pixels, np.float32(255.5), out=np.empty(pixels.shape, np.uint8), casting="unsafe")
    elif pixels.shape[2] == 4 and image.alpha_mode in ("STRAIGHT", "PREMUL") and not space.is_data:
        np.divide(pixels[..., :3], pixels[..., 3:], out=pixels[..., :3], where=pixels[..., 3:] > 0)
    opaque = 1 if image.is_float else 255
    if pixels.shape[2] < 4:
        pixels = np.dstack(
            [np.broadcast_to(pixels, (height, width, 3)), np.full((height, width), opaque, pixels.dtype)]
        )
    elif image.alpha_mode == "NONE":
        pixels[..., ALPHA] = opaque
    if channel is not None:
        pixels = pixels[..., [channel] * 4]
    srgb = space.name == "sRGB" and not image.is_float and channel != ALPHA
    record = records.TEXTURE.pack(
        width=width, height=height, layers=1, mips=1, flags=TextureFlags.SRGB if srgb else 0,
        format=PixelFormat.RGBA32F if image.is_float else PixelFormat.RGBA8,
    )  # fmt: skip
    return record, Part(pixels)
