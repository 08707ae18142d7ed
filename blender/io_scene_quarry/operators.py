"""File > Export, and the buttons of the panels."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from . import identity, report
from .export import export
from .live import link
from .report import ExportError

_LAST = "quarry_export"  # a property of the scene, with the settings of its last export


def last_output(scene: Any) -> str:
    """Return where a scene was last exported to, or nothing."""
    return str(scene[_LAST]["filepath"]) if _LAST in scene else ""


def _export(operator: Any, scene: Any, filepath: str, root: str, all_tangents: bool) -> set[str]:
    path = Path(bpy.path.abspath(filepath))
    try:
        assets = export(path, root and bpy.path.abspath(root), all_tangents)
    except (ExportError, OSError, ValueError) as error:
        report.latest[:] = error.problems if isinstance(error, ExportError) else []
        operator.report({"ERROR"}, f"{path.name} was not written:\n{error}")
        return {"CANCELLED"}
    report.latest[:] = assets.report.problems
    for problem in report.latest:
        operator.report({"WARNING"}, str(problem))
    beside = bpy.data.filepath and path.anchor == Path(bpy.data.filepath).anchor
    output = bpy.path.relpath(str(path)) if beside else str(path)
    scene[_LAST] = {"filepath": output, "root": root, "all_tangents": all_tangents}
    summary = f"{path.name}: {len(assets.drafts)} assets"
    if report.latest:
        operator.report({"WARNING"}, f"{summary}, with the warnings in the sidebar's Quarry tab")
    else:
        operator.report({"INFO"}, summary)
    return {"FINISHED"}


class Export(bpy.types.Operator, ExportHelper):
    """Write the scene as a Quarry pak"""

    bl_idname = "export_scene.quarry"
    bl_label = "Export Pak"
    filename_ext = ".pak"

    __annotations__ = {  # Blender takes properties as annotations, which a type checker would not
        "filter_glob": StringProperty(default="*.pak", options={"HIDDEN"}),
        "root": StringProperty(
            name="Project Root",
            description="The folder that names start from. If empty, the nearest with a quarry.project, or the file's",
        ),
        "all_tangents": BoolProperty(name="All Tangents", description="Also for meshes without a normal map"),
    }

    def invoke(self, context: Any, event: Any) -> Any:
        for name, value in context.scene.get(_LAST, {}).items():
            setattr(self, name, bpy.path.abspath(value) if name == "filepath" else value)
        return ExportHelper.invoke(self, context, event)

    def execute(self, context: Any) -> set[str]:
        return _export(self, context.scene, self.filepath, self.root, self.all_tangents)


class ExportAgain(bpy.types.Operator):
    """Export to the same pak, with the same settings, as the last time"""

    bl_idname = "export_scene.quarry_again"
    bl_label = "Export Pak Again"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _LAST in context.scene

    def execute(self, context: Any) -> set[str]:
        return _export(self, context.scene, **context.scene[_LAST].to_dict())


class RenewID(bpy.types.Operator):
    """Make the object's present name its ID. References to the old ID break"""

    bl_idname = "object.quarry_renew_id"
    bl_label = "Renew ID"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and not context.object.library)

    def execute(self, context: Any) -> set[str]:
        identity.renew(context.object)
        link.forget()
        return {"FINISHED"}


class Select(bpy.types.Operator):
    """Select the object that this is about"""

    bl_idname = "object.quarry_select"
    bl_label = "Select"
    bl_options = {"INTERNAL", "UNDO"}

    __annotations__ = {"target": StringProperty()}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def execute(self, context: Any) -> set[str]:
        objects = context.view_layer.objects
        if self.target not in objects:
            self.report({"WARNING"}, f'"{self.target}" is not in this view layer')
            return {"CANCELLED"}
        for obj in context.selected_objects:
            obj.select_set(False)
        objects.active = objects[self.target]
        objects.active.select_set(True)
        return {"FINISHED"}


def _menu_item(menu: Any, _context: Any) -> None:
    menu.layout.operator(Export.bl_idname, text="Quarry (.pak)")


_register, _unregister = bpy.utils.register_classes_factory((Export, ExportAgain, RenewID, Select))


def register() -> None:
    _register()
    bpy.types.TOPBAR_MT_file_export.append(_menu_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_item)
    _unregister()
