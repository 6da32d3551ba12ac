"""Puts it all together."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy

from .actions import add_actions
from .board import Board
from .drivers import Drivers
from .mechanism import mechanisms
from .model import Model
from .polygons import restore_polygons
from .settings import ACTIONS, MODEL

# The most that Blender lets a shape key's slider reach. It clamps the value to that.
WIDEST_SLIDER = 10


def rebuild(path: Path) -> None:
    """Adds the rig to the scene, and leaves its board in pose mode."""
    if bpy.app.version < (4, 4):
        raise RuntimeError("this script needs Blender 4.4 or later")
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    model = Model(path)
    model.load()
    restore_polygons(model)
    collection = bpy.data.collections.new(f"{model.name} controls")
    bpy.context.scene.collection.children.link(collection)
    bpy.ops.object.select_all(action="DESELECT")
    board = Board(model, collection)
    holder = bpy.data.objects.new(f"{model.name} logic", None)
    holder.parent, holder.hide_select, holder.empty_display_size = board.armature, True, 0.01
    collection.objects.link(holder)

    drivers = Drivers(holder)
    signals = wired(model, board, drivers)
    drive_shapes(model, drivers, signals)
    add_actions(board, json.loads(ACTIONS))
    model.unmark()
    bpy.ops.object.select_all(action="DESELECT")
    board.armature.select_set(True)
    bpy.context.view_layer.objects.active = board.armature
    bpy.ops.object.mode_set(mode="POSE")


def wired(model: Model, board: Board, drivers: Drivers) -> list[str]:
    """Drives the bones, and gives the value of each signal. The character's own shapes stay at rest in them."""
    logic, bones = model.logic, mechanisms(model)
    controls = ["0"] * len(logic["controls"])
    for control, (bone, axis) in board.channels().items():
        own = logic["controls"][control]
        place = drivers.channel(board.armature, bone, f"LOC_{'XY'[axis]}", "TRANSFORM_SPACE")
        controls[control] = drivers.stored(f"clamp({place},{own['min']:g},{own['max']:g})", own["name"])
    controls = drivers.limited(logic, controls)

    labels = {shape["signal"]: shape["name"] for shape in logic["shapes"]}
    signals: list[str] = []
    for index, signal in enumerate(logic["signals"]):
        ((kind, own),) = signal.items()
        if kind == "control":
            value = controls[own]
        elif isinstance(own, dict):
            value = bones[own["bone"]].angle(drivers, kind, own)
        else:
            value = drivers.combined(kind, own, signals)
        signals.append(drivers.stored(value, labels.get(index, "")))
    for mechanism in bones.values():
        mechanism.drive(drivers, signals)
    return signals


def drive_shapes(model: Model, drivers: Drivers, signals: list[str]) -> None:
    """The character's own shapes get no driver, so that they can be keyed as before."""
    logic = model.logic
    own_shapes = {shape["signal"] for shape in logic["shapes"][len(logic["shapes"]) - logic.get("inherited", 0) :]}
    signal_of = dict(zip(model.targets, logic["weights"], strict=True))
    for shown, mesh in model.meshes():
        names = mesh.get("extras", {}).get("targetNames", []) if shown.data.shape_keys else []
        for name, key in zip(names, shape_keys(shown, mesh), strict=False):
            if key and name in signal_of and signal_of[name] not in own_shapes:
                key.slider_min, key.slider_max = -WIDEST_SLIDER, WIDEST_SLIDER
                key.driver_remove("value")
                drivers.drive(key, "value", -1, signals[signal_of[name]])


def shape_keys(shown: bpy.types.Object, mesh: dict[str, Any]) -> list[Any]:
    """For each of a mesh's targets, its key. The importer makes none of a target that moves no position."""
    keys = iter(shown.data.shape_keys.key_blocks[1:] if shown.data.shape_keys else [])
    targets = zip(*(own["targets"] for own in mesh["primitives"] if "targets" in own), strict=False)
    return [next(keys, None) if any("POSITION" in own for own in target) else None for target in targets]


def main() -> None:
    # In the Text Editor, `__file__` is the text's name, and the text knows its path.
    text = bpy.data.texts.get(Path(__file__).name)
    script = Path(bpy.path.abspath(text.filepath) if text and not Path(__file__).is_file() else __file__)
    # Blender leaves what follows `--` to a script. As a module of Python, it has no arguments of its own.
    arguments = (
        sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [] if bpy.app.binary_path else sys.argv[1:]
    )
    if arguments:
        bpy.ops.wm.read_homefile(use_empty=True)
    rebuild(script.parent / MODEL)
    if arguments:
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(arguments[0]).resolve()))


if __name__ == "__main__":
    main()
