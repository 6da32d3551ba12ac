"""Moves the model's bones as the rig's motions say, and reads their angles back for the correctives.

Turns do not commute, so each is a hidden bone in a chain, with one driver. The model's own bone takes what the chain
does on top of its own pose. It so stays free to key, and a jaw that is turned by hand fires its correctives too.
"""

import math
from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from .drivers import Drivers
from .model import Model


class Mechanism:
    """For one of the rig's bones."""

    def __init__(self, model: Model, bone: int) -> None:
        found = model.bone(model.bone_nodes[bone])
        if not found:
            raise ValueError(f"Blender made no bone of node {model.bone_nodes[bone]}, which the rig moves")
        self.armature, self.name = found
        self.motions = [own for own in model.logic["motions"] if own["bone"] == bone]
        joint: dict[str, Any] = next((own for own in model.logic.get("joints", []) if own["bone"] == bone), {})
        x, y, z, w = joint.get("axes", (0, 0, 0, 1))
        self.head_axes = Quaternion((w, x, y, z)).to_matrix()

        posed, node = self.armature.pose.bones[self.name], model.bone_nodes[bone]
        self.edit_matrix = posed.bone.matrix_local.copy()
        # From the world to the armature as it is in edit mode, for what hangs from this bone's parent.
        at_rest = self.armature.matrix_world @ posed.matrix @ posed.matrix_basis.inverted()
        to_edit = self.edit_matrix @ at_rest.inverted()
        own = to_edit @ model.world(node, is_scaled=False)
        self.pivot = own @ Vector(joint.get("pivot", (0, 0, 0)))
        self.turn_to_edit = own.to_3x3().normalized()
        self.turn_to_edit *= math.copysign(1, self.turn_to_edit.determinant())
        self.shift_to_edit = (to_edit @ model.world(model.parents.get(node))).to_3x3()
        # One that shifts, one for each turn, one where the model's bone is, and a sibling of that bone.
        self.links: list[str] = []

    def turns(self) -> list[dict[str, Any]]:
        return [own for own in self.motions if any(own["turn"])]

    def add_bones(self, bones: bpy.types.ArmatureEditBones, collection: bpy.types.BoneCollection) -> None:
        """In edit mode."""
        original = bones[self.name]
        parent = original.parent
        for place in range(len(self.turns()) + 3):
            link = bones.new(f"MCH-{self.name[:50]}.{place:03}")
            if place <= len(self.turns()):
                link.head, link.tail = self.pivot, self.pivot + Vector((0, original.length / 4, 0))
            else:
                link.head, link.tail, link.roll = original.head, original.tail, original.roll
            link.parent = parent if place < len(self.turns()) + 2 else original.parent
            link.use_deform, parent = False, link
            collection.assign(link)
            self.links.append(link.name)
        # A connected bone cannot shift.
        original.use_connect = False

    def constrain(self) -> None:
        bones, (*_, tip, sibling) = self.armature.pose.bones, self.links
        follow = bones[sibling].constraints.new("COPY_TRANSFORMS")
        follow.target, follow.subtarget = self.armature, tip
        follow.target_space = follow.owner_space = "POSE"
        take = bones[self.name].constraints.new("COPY_TRANSFORMS")
        take.name, take.target, take.subtarget, take.mix_mode = "rigsmith", self.armature, sibling, "BEFORE_FULL"
        take.target_space = take.owner_space = "LOCAL"

    def drive(self, drivers: Drivers, signals: list[str]) -> None:
        bones = self.armature.pose.bones
        shifts = [(self.shift_to_edit @ Vector(own["shift"]), signals[own["signal"]]) for own in self.motions]
        for axis in range(3):
            if any(shift[axis] for shift, _ in shifts):
                value = drivers.mix((shift[axis], signal) for shift, signal in shifts)
                drivers.drive(bones[self.links[0]], "location", axis, value)
        for motion, name in zip(self.turns(), self.links[1:], strict=False):
            turn = Vector(motion["turn"])
            bones[name].rotation_mode = "AXIS_ANGLE"
            bones[name].rotation_axis_angle = (0, *(self.turn_to_edit @ turn).normalized())
            value = drivers.mix([(math.radians(turn.length), signals[motion["signal"]])])
            drivers.drive(bones[name], "rotation_axis_angle", 0, value)

    def angle(self, drivers: Drivers, kind: str, sensor: dict[str, Any]) -> str:
        """The bone's twist, yaw or pitch from rest, in degrees."""
        w, *parts = (drivers.channel(self.armature, self.name, f"ROT_{own}", "LOCAL_SPACE") for own in "WXYZ")
        to_bone = self.edit_matrix.to_3x3().transposed() @ self.turn_to_edit

        def along(axis: Vector) -> str:
            rounded = (round(own, 7) for own in (to_bone @ axis).normalized())
            return drivers.stored(drivers.mix(zip(rounded, parts, strict=True)))

        if kind == "twist":
            return f"degrees(2*atan2({along(Vector(sensor['axis']))}*(1 if {w}>=0 else -1),abs({w})))"
        x, y, z = (along(self.head_axes @ axis) for axis in Matrix.Identity(3))
        if kind == "yaw":
            return f"degrees(atan2(2*({x}*{z}+{w}*{y}),1-2*({x}*{x}+{y}*{y})))"
        return f"degrees(asin(clamp(2*({y}*{z}-{w}*{x}),-1,1)))"


def mechanisms(model: Model) -> dict[int, Mechanism]:
    """For each bone that the logic moves or reads."""
    sensors = [own for signal in model.logic["signals"] for own in signal.values() if isinstance(own, dict)]
    made = {bone: Mechanism(model, bone) for bone in sorted({own["bone"] for own in model.logic["motions"] + sensors})}
    for armature in {own.armature for own in made.values()}:
        collection = armature.data.collections.new("rigsmith mechanism")
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="EDIT")
        for own in made.values():
            if own.armature == armature:
                own.add_bones(armature.data.edit_bones, collection)
        bpy.ops.object.mode_set(mode="OBJECT")
        collection.is_visible = False
    for own in made.values():
        own.constrain()
    return made
