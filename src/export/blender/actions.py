"""Keys on the board: each named pose as a pose asset, and a take as the action that plays."""

import math
from typing import Any

import bpy
import numpy as np

from .board import Board


def add_actions(board: Board, actions: dict[str, Any]) -> None:
    data = board.armature.animation_data_create()
    for name, values in actions["poses"].items():
        keyed(board, name, [1.0], [values]).asset_mark()
    data.action = None
    if take := actions["take"]:
        scene = bpy.context.scene
        frames = [scene.frame_start + own * scene.render.fps / scene.render.fps_base for own in take["seconds"]]
        keyed(board, take["name"], frames, take["frames"])
        scene.frame_end = math.ceil(frames[-1])


def keyed(board: Board, name: str, frames: list[float], rows: list[list[float]]) -> bpy.types.Action:
    """A new action on the board, with a value of each control at each frame."""
    action = board.armature.animation_data.action = bpy.data.actions.new(name)
    values = np.array(rows)
    for control, (bone, axis) in board.channels().items():
        path = board.armature.pose.bones[bone].path_from_id("location")
        curve = action.fcurve_ensure_for_datablock(board.armature, path, index=axis)
        # Of a run of equal keys, only the ends matter.
        changes = np.diff(values[:, control]) != 0
        is_kept = np.r_[True, changes] | np.r_[changes, True]
        keys = np.column_stack([frames, values[:, control]])[is_kept]
        curve.keyframe_points.add(len(keys))
        curve.keyframe_points.foreach_set("co", keys.ravel())
        linear = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
        curve.keyframe_points.foreach_set("interpolation", [linear] * len(keys))
        curve.update()
    return action
