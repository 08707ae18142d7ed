"""Panels and menus, drawn as text. A background Blender draws nothing, but it does declare what a layout accepts."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import bpy


class Layout:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def __getattr__(self, name: str) -> Callable[..., Any]:
        declared = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*positional: Any, **named: Any) -> Any:
            given = dict(zip(declared.keys(), positional, strict=False)) | named
            for key, value in given.items():
                assert declared[key].type != "ENUM" or value in declared[key].enum_items, value
            if name == "operator":
                group, _, operator = given["operator"].partition(".")
                assert operator in dir(getattr(bpy.ops, group)), operator
                self.lines.append(f"{given['text']}: {given['operator']}")
                return bpy.context.window_manager.operator_properties_last(given["operator"])
            if name == "prop":
                self.lines.append(given["data"].bl_rna.properties[given["property"]].name)
            elif name == "label":
                self.lines.append(given["text"])
            return self

        return call


class Context:
    """Blender's own, with a sidebar."""

    region = SimpleNamespace(width=200)
    preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1))

    def __getattr__(self, name: str) -> Any:
        return getattr(bpy.context, name)


def tab(category: str) -> dict[str, list[str]]:
    """Return the lines of each panel that a tab of the sidebar shows."""
    panels = [each for each in bpy.types.Panel.__subclasses__() if getattr(each, "bl_category", "") == category]
    shown = [panel for panel in panels if panel.is_registered and (not hasattr(panel, "poll") or panel.poll(Context()))]
    return {panel.bl_label: _draw(panel.draw) for panel in shown}


def export_menu() -> list[str]:
    """Return the lines that add-ons have put under File > Export."""
    return [line for draw in bpy.types.TOPBAR_MT_file_export.draw._draw_funcs[1:] for line in _draw(draw)]


def _draw(draw: Callable[[Any, Any], None]) -> list[str]:
    layout = Layout()
    draw(SimpleNamespace(layout=layout), Context())
    return layout.lines
