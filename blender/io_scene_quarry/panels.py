"""The Quarry tab of the 3D view's sidebar."""

import textwrap
from typing import Any

import bpy

from . import custom, identity, operators, report
from .live import link

_MOST_PROBLEMS = 20
_LETTER_WIDTH = 7.5  # pixels at a scale of 1, with the margins shared out


class _Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Quarry"
    layout: Any


class QUARRY_PT_scene(_Sidebar, bpy.types.Panel):
    bl_label = "Scene"

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.operator(operators.Export.bl_idname, text="Export Pak...", icon="EXPORT")
        if output := operators.last_output(context.scene):
            text = f"Export {bpy.path.basename(output)}"
            layout.operator(operators.ExportAgain.bl_idname, text=text, icon="FILE_REFRESH")
        layout.prop(context.window_manager, "quarry_live", toggle=True, icon="LINKED" if link.connected else "UNLINKED")
        if link.on:
            layout.label(text=link.status)
        _fields(layout, context.scene, custom.SCRIPTS)


class QUARRY_PT_object(_Sidebar, bpy.types.Panel):
    bl_label = "Object"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None

    def draw(self, context: Any) -> None:
        layout, obj = self.layout, context.object
        row = layout.row()
        row.label(text=f"ID: {obj.get(identity.PROPERTY, obj.name)}", translate=False)
        row.operator(operators.RenewID.bl_idname, text="", icon="FILE_REFRESH")
        _fields(layout, obj, custom.ASSET, custom.SCRIPTS, custom.TAGS)
        for icon, owner, keys in (
            ("BONE_DATA", context.active_pose_bone, (custom.SCRIPTS, custom.TAGS)),
            ("MATERIAL", obj.active_material, (custom.ASSET,)),
            ("OUTLINER_COLLECTION", obj.instance_collection, (custom.SCRIPTS,)),
        ):
            if owner:
                box = layout.box()
                box.label(text=owner.name, icon=icon, translate=False)
                _fields(box, owner, *keys)


class QUARRY_PT_problems(_Sidebar, bpy.types.Panel):
    bl_label = "Problems"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return bool(report.latest)

    def draw(self, context: Any) -> None:
        letters = max(int(context.region.width / context.preferences.system.ui_scale / _LETTER_WIDTH), 10)
        problems = sorted(report.latest, key=lambda problem: not problem.fatal)
        for problem in problems[:_MOST_PROBLEMS]:
            box = self.layout.box().column(align=True)
            row = box.row()
            row.label(text=problem.subject, icon="CANCEL" if problem.fatal else "ERROR", translate=False)
            if problem.obj:
                row.operator(operators.Select.bl_idname, text="", icon="RESTRICT_SELECT_OFF").target = problem.obj
            for line in textwrap.wrap(problem.text, letters):
                box.label(text=line, translate=False)
        if len(problems) > _MOST_PROBLEMS:
            self.layout.label(text=f"and {len(problems) - _MOST_PROBLEMS} more")


def _fields(layout: Any, owner: Any, *keys: str) -> None:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for key in keys:
        column.prop(owner, key)


register, unregister = bpy.utils.register_classes_factory((QUARRY_PT_scene, QUARRY_PT_object, QUARRY_PT_problems))
