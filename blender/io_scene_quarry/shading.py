"""Reading a shader tree as what a game can draw: a constant, times at most one image."""

import math
from typing import Any, NamedTuple

Color = tuple[float, ...]
WHITE = (1.0, 1.0, 1.0, 1.0)
RED, GREEN, BLUE, ALPHA = range(4)


class Unsupported(Exception):
    def __init__(self, node: Any) -> None:
        super().__init__(f'the node "{node.name}"')


class Plug(NamedTuple):
    """A socket, and the group nodes through which it was reached."""

    socket: Any
    groups: tuple[Any, ...] = ()

    @property
    def node(self) -> Any:
        return self.socket.node

    def input(self, key: int | str) -> "Plug":
        """Return an input of the same node, by its name or its position among those in use."""
        inputs = self.node.inputs
        return Plug(inputs[key] if isinstance(key, str) else [s for s in inputs if s.enabled][key], self.groups)

    def source(self) -> "Plug":
        """Return the output that feeds an input, beyond reroutes, muted nodes and groups; or the last input."""
        link = self.socket.links[0] if self.socket.is_linked else None
        if link is None or link.is_muted or not link.is_valid:
            return self
        node, output, groups = link.from_node, link.from_socket, self.groups
        if node.mute or node.type == "REROUTE":
            inputs = [passed.from_socket for passed in node.internal_links if passed.to_socket == output]
            inputs = list(node.inputs) if node.type == "REROUTE" else inputs
        elif node.type == "GROUP" and node.node_tree:
            ends = [end for end in node.node_tree.nodes if end.type == "GROUP_OUTPUT" and end.is_active_output]
            inputs, groups = (
                [s for end in ends for s in end.inputs if s.identifier == output.identifier],
                (*groups, node),
            )
        elif node.type == "GROUP_INPUT" and groups:
            inputs, groups = [s for s in groups[-1].inputs if s.identifier == output.identifier], groups[:-1]
        else:
            return Plug(output, groups)
        return Plug(inputs[0], groups).source() if inputs else self


class Signal(NamedTuple):
    factor: Color
    texture: Plug | None = None  # an output of an Image Texture node
    channel: int | None = None  # None for the colour
    painted: bool = False  # whether the mesh's colours are a factor too


class Placement(NamedTuple):
    """Which UVs an image follows, and their transform as glTF has it."""

    uv_map: str = ""
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0
    scale: tuple[float, float] = (1, 1)


def trace(plug: Plug) -> Signal:
    """Return what an input receives."""
    source = plug.source()
    node, socket = source.node, source.socket
    if not socket.is_output or node.type in ("RGB", "VALUE"):
        return constant(socket)
    if node.type == "TEX_IMAGE":
        return Signal(WHITE, source, ALPHA if socket.name == "Alpha" else None)
    if node.type == "VERTEX_COLOR":
        return Signal(WHITE, painted=True)
    if node.type == "SEPRGB" or (node.type == "SEPARATE_COLOR" and node.mode == "RGB"):
        whole, channel = trace(source.input(0)), list(node.outputs).index(socket)
        if whole.painted:
            raise Unsupported(node)
        return Signal((whole.factor[channel],) * 4, whole.texture, channel if whole.channel is None else whole.channel)
    if node.type == "MATH" and node.operation == "MULTIPLY":
        return _product(source, 0, 1)
    mixes_colors = node.type == "MIX_RGB" or (node.type == "MIX" and node.data_type == "RGBA")
    if mixes_colors and node.blend_type == "MULTIPLY" and trace(source.input(0)) == Signal(WHITE):
        return _product(source, 1, 2)
    raise Unsupported(node)


def constant(socket: Any) -> Signal:
    value = socket.default_value
    return Signal((value,) * 4 if isinstance(value, int | float) else (*value, 1.0)[:4])


def _product(source: Plug, *inputs: int) -> Signal:
    a, b = (trace(source.input(i)) for i in inputs)
    if a.texture and b.texture:
        raise Unsupported(source.node)
    factor = tuple(x * y for x, y in zip(a.factor, b.factor, strict=True))
    return (a if a.texture else b)._replace(factor=factor, painted=a.painted or b.painted)


def placement(texture: Plug) -> Placement:
    if texture.node.projection != "FLAT":
        raise Unsupported(texture.node)
    source, placed = texture.input("Vector").source(), Placement()
    if source.socket.is_output and source.node.type == "MAPPING" and source.node.vector_type == "POINT":
        offset, rotation, scale = (trace(source.input(name)).factor for name in ("Location", "Rotation", "Scale"))
        angle = rotation[2]
        corner = offset[0] - scale[1] * math.sin(angle), 1 - offset[1] - scale[1] * math.cos(angle)  # V points down
        source, placed = source.input("Vector").source(), Placement("", corner, angle, (scale[0], scale[1]))
    if not source.socket.is_output or (source.node.type == "TEX_COORD" and source.socket.name == "UV"):
        return placed
    if source.node.type == "UVMAP":
        return placed._replace(uv_map=source.node.uv_map)
    raise Unsupported(source.node)
