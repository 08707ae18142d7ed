"""The fields of the panels. Each keeps its value in a plain custom property, which lasts without the add-on."""

from typing import Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Collection, Material, Object, PoseBone, Scene, WindowManager

from . import custom, events
from .live import link

_FIELDS = {
    custom.ASSET: (
        "Stands For", "An asset that the game uses in place of this, by its path from the project's root",
        (Object, Material),
    ),
    custom.SCRIPTS: (
        "Scripts", "Paths from the project's root, with commas between", (Object, PoseBone, Collection, Scene)
    ),
    custom.TAGS: ("Tags", "Words by which the game finds this, with commas between", (Object, PoseBone)),
}  # fmt: skip


def _field(key: str, name: str, description: str) -> Any:
    def store(owner: Any, value: str) -> None:
        if value:
            owner[key] = value
        elif key in owner:
            del owner[key]
        owner.id_data.update_tag()

    return StringProperty(name=name, description=description, get=lambda owner: custom.text(owner, key), set=store)


def register() -> None:
    for key, (name, description, owners) in _FIELDS.items():
        for owner in owners:
            setattr(owner, key, _field(key, name, description))
    WindowManager.quarry_live = BoolProperty(
        name="Live Link",
        description="Show changes in the games and viewers that follow quarry watch",
        get=lambda _: link.on,
        set=lambda _, on: events.switch_link(on),
    )


def unregister() -> None:
    del WindowManager.quarry_live
    for key, (_, _, owners) in _FIELDS.items():
        for owner in owners:
            delattr(owner, key)
