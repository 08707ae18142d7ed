"""Quarry's add-on: it writes paks straight from Blender's data, and keeps a running game up to date."""

bl_info = {
    "name": "Quarry",
    "description": "Export Quarry paks, and show changes in the running game",
    "author": "The Quarry authors",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "File > Export > Quarry, and the Quarry tab of the 3D view's sidebar",
    "category": "Import-Export",
}


def register() -> None:
    from . import events, operators, panels, settings  # a build or the command line needs none of these

    for module in (settings, operators, panels, events):
        module.register()


def unregister() -> None:
    from . import events, operators, panels, settings

    for module in (events, panels, operators, settings):
        module.unregister()
