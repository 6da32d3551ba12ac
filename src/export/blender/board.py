"""The control board: an armature beside the head, with a bone to drag in each box and on each slider.

Its unit is one control's travel, so a handle's location is the control's value. X is to the character's left.
"""

from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix, Vector

from .model import Model

COLUMN = 3.0
ROW = 0.85
BOX_ROW = 3.1
LEAST_COLUMNS = 4
MARGIN = 0.17
# The board's unit, and how far it starts from between the eyes, in eye spacings.
UNIT = 0.27
ASIDE = 2.1


@dataclass
class Handle:
    name: str
    # The control along X, and for a box that along Y.
    controls: list[int]
    at: tuple[float, float] = (0.0, 0.0)


class Board:
    def __init__(self, model: Model, collection: bpy.types.Collection) -> None:
        self.controls = model.logic["controls"][: len(model.logic["controls"]) - model.logic.get("inherited", 0)]
        self.handles = self.laid_out(model.logic["boxes"])
        name = f"{model.name} board"
        self.armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
        collection.objects.link(self.armature)
        self.armature.show_in_front = True
        if head := model.bone(model.head_node):
            self.armature.parent, self.armature.parent_bone = head
            self.armature.parent_type = "BONE"
            bpy.context.view_layer.update()
        self.armature.matrix_world = self.placed(model)
        self.add_bones()
        self.add_frames(collection)

    def laid_out(self, boxes: list[dict[str, Any]]) -> list[Handle]:
        """Boxes above sliders. A pair shares a row, with the character's left on the right, as it is on the face."""
        in_boxes = {box[axis] for box in boxes for axis in "xy"}
        free = {own["name"]: index for index, own in enumerate(self.controls) if index not in in_boxes}
        paired = []
        for name in list(free):
            for left, right in (("Left", "Right"), ("_L", "_R"), (".L", ".R")):
                if name.endswith(left) and (twin := name.removesuffix(left) + right) in free:
                    paired += [Handle(own, [free.pop(own)]) for own in (twin, name)]
        sliders = paired + [Handle(name, [index]) for name, index in free.items()]
        squares = [Handle(box["name"], [box["x"], box["y"]]) for box in boxes]
        columns = max(LEAST_COLUMNS, 2 * round((len(sliders) * ROW / COLUMN) ** 0.5 / 2))
        for place, handle in enumerate(squares):
            handle.at = (COLUMN * (place % columns), -BOX_ROW * (place // columns) - 1.5)
        top = -BOX_ROW * -(-len(squares) // columns) - 0.5
        for place, handle in enumerate(sliders):
            handle.at = (COLUMN * (place % columns), top - ROW * (place // columns))
        return squares + sliders

    def placed(self, model: Model) -> Matrix:
        height = -min((handle.at[1] for handle in self.handles), default=0.0)
        to_world = model.head_to_world()
        if model.rig["face"]:
            left, right = (Vector(eye["centre"]) for eye in model.rig["face"]["eyes"])
            middle, spacing = (left + right) / 2, (left - right).length
        else:
            to_head = to_world.inverted()
            corners = [to_head @ own.matrix_world @ Vector(at) for own, _ in model.meshes() for at in own.bound_box]
            least, most = (Vector([pick(at[axis] for at in corners) for axis in range(3)]) for pick in (min, max))
            middle, spacing = (least + most) / 2, max(most.x - least.x, 1e-6) / ASIDE / 2
        start = middle + spacing * Vector((ASIDE + UNIT, UNIT * height / 2 - 0.4, 0))
        return to_world @ Matrix.Translation(start) @ Matrix.Scale(UNIT * spacing, 4)

    def travel(self, handle: Handle, axis: int) -> tuple[float, float]:
        own = self.controls[handle.controls[axis]] if axis < len(handle.controls) else {"min": 0, "max": 0}
        return own["min"], own["max"]

    def way_up(self, handle: Handle) -> int:
        """Which way a handle's own Y points. A jaw is pulled down to open it."""
        names = [self.controls[control]["name"] for control in handle.controls[1:]]
        return -1 if [name.lower().replace("_", "") for name in names] == ["jawopen"] else 1

    def rest(self, handle: Handle) -> Vector:
        """Where a handle is at 0, with its travel centred on its place."""
        across, up = (sum(self.travel(handle, axis)) / 2 for axis in range(2))
        return Vector((handle.at[0] - across, handle.at[1] - up * self.way_up(handle), 0))

    def add_bones(self) -> None:
        bpy.context.view_layer.objects.active = self.armature
        bpy.ops.object.mode_set(mode="EDIT")
        for handle in self.handles:
            bone = self.armature.data.edit_bones.new(handle.name)
            bone.head, bone.use_deform = self.rest(handle), False
            bone.tail = bone.head + Vector((0, 0.15 * self.way_up(handle), 0))
            bone.align_roll((0, 0, self.way_up(handle)))
            handle.name = bone.name
        bpy.ops.object.mode_set(mode="OBJECT")

        disc = bpy.data.meshes.new("rigsmith knob")
        rim = [Matrix.Rotation(step * 0.3927, 3, "Z") @ Vector((1, 0, 0)) for step in range(16)]
        disc.from_pydata(rim, [], [range(len(rim))])
        knob = bpy.data.objects.new(disc.name, disc)
        for handle in self.handles:
            bone = self.armature.pose.bones[handle.name]
            bone.custom_shape, bone.bone.color.palette = knob, "THEME09"
            bone.lock_location = (False, len(handle.controls) == 1, True)
            bone.lock_rotation = bone.lock_scale = (True, True, True)
            bone.lock_rotation_w = True
            limit = bone.constraints.new("LIMIT_LOCATION")
            limit.owner_space, limit.use_transform_limit = "LOCAL", True
            for axis, letter in enumerate("xyz"):
                for end, value in zip(("min", "max"), self.travel(handle, axis), strict=True):
                    setattr(limit, f"use_{end}_{letter}", True)
                    setattr(limit, f"{end}_{letter}", value)

    def add_frames(self, collection: bpy.types.Collection) -> None:
        """Outlines and names, which cannot be selected and do not render."""
        lines = bpy.data.curves.new(f"{self.armature.name} frames", "CURVE")
        lines.dimensions, lines.bevel_depth = "3D", 0.012
        parts = [(lines, Vector())]
        for handle in self.handles:
            halves = [(most - least) / 2 + MARGIN for least, most in (self.travel(handle, axis) for axis in range(2))]
            (left, right), (low, high) = ((at - half, at + half) for at, half in zip(handle.at, halves, strict=True))
            outline = lines.splines.new("POLY")
            outline.use_cyclic_u = True
            outline.points.add(3)
            for point, corner in zip(
                outline.points, ((left, low), (right, low), (right, high), (left, high)), strict=True
            ):
                point.co = (*corner, 0, 1)
            label = bpy.data.curves.new(f"{handle.name} label", "FONT")
            label.body, label.align_x, label.size = handle.name, "CENTER", min(0.3, 5.5 / max(len(handle.name), 1))
            parts.append((label, Vector((handle.at[0], high + 0.08, 0))))
        for data, at in parts:
            part = bpy.data.objects.new(data.name, data)
            part.parent, part.location, part.hide_select, part.hide_render = self.armature, at, True, True
            collection.objects.link(part)

    def channels(self) -> dict[int, tuple[str, int]]:
        """For each control, its bone and the axis."""
        return {control: (own.name, axis) for own in self.handles for axis, control in enumerate(own.controls)}
