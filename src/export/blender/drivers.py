"""Rig logic as drivers. Each is a simple expression, which Blender evaluates itself, with no Python.

A value is the text of an expression, in which `v12` is a variable. No name from a file is ever part of one.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import bpy

# Blender's limit is 255 characters.
LONGEST = 240


class Drivers:
    def __init__(self, holder: bpy.types.Object) -> None:
        """Values that several drivers read are custom properties of `holder`."""
        self.holder = holder
        # For each variable, its type and the settings of its target.
        self.variables: list[tuple[str, dict[str, Any]]] = []

    def variable(self, kind: str, **target: object) -> str:
        self.variables.append((kind, target))
        return f"v{len(self.variables) - 1}"

    def channel(self, armature: bpy.types.Object, bone: str, channel: str, space: str) -> str:
        """Reads one channel of a bone's transform."""
        settings = {"transform_type": channel, "transform_space": space, "rotation_mode": "QUATERNION"}
        return self.variable("TRANSFORMS", id=armature, bone_target=bone, **settings)

    def stored(self, value: str, label: str = "") -> str:
        """A value that is short, and worked out once."""
        if re.fullmatch(r"v\d+|[\d.]+", value):
            return value
        name = f"v{len(self.variables):04} {re.sub(r'[^A-Za-z0-9_.]', '_', label)[:40]}".strip()
        self.holder[name] = 0.0
        variable = self.variable("SINGLE_PROP", id=self.holder, data_path=f'["{name}"]')
        self.drive(self.holder, f'["{name}"]', -1, value)
        return variable

    def drive(self, owner: bpy.types.bpy_struct, path: str, index: int, value: str) -> None:
        curve = owner.driver_add(path, index)
        curve.keyframe_points.clear()
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
        curve.driver.type = "SCRIPTED"
        for name in dict.fromkeys(re.findall(r"v\d+", value)):
            variable = curve.driver.variables.new()
            variable.name = name
            variable.type, target = self.variables[int(name[1:])]
            for key, setting in target.items():
                setattr(variable.targets[0], key, setting)
        curve.driver.expression = value

    def joined(self, parts: Iterable[str], between: str, form: str = "({})", empty: str = "0") -> str:
        """A sum, a product or a minimum. What does not fit one expression goes into another."""
        text = ""
        for part in parts:
            if len(part) > LONGEST // 2:
                part = self.stored(part)
            if len(text) + len(part) > LONGEST:
                text = self.stored(form.format(text))
            text = f"{text}{between}{part}" if text else part
        return empty if not text else text if re.fullmatch(r"v\d+", text) else form.format(text)

    def mix(self, terms: Iterable[tuple[float, str]]) -> str:
        """The sum of values, each times a number."""
        return self.joined((value if by == 1 else f"{by:.8g}*{value}" for by, value in terms if by != 0), "+")

    def curved(self, value: str, keys: list[list[float]]) -> str:
        """Straight lines through keys, level beyond their ends."""
        if not keys:
            return value
        spans = [
            (
                (y1 - y0) / (x1 - x0),
                f"(clamp({value},{x0:.8g},{x1:.8g}){-x0:+.8g})" if x0 else f"clamp({value},0,{x1:.8g})",
            )
            for (x0, y0), (x1, y1) in pairwise(keys)
        ]
        return self.mix([(keys[0][1], "1"), *spans])

    def limited(self, logic: dict[str, Any], controls: list[str]) -> list[str]:
        """The controls after the limits."""
        values = list(controls)
        for limit in logic["limits"]:
            ((kind, own),) = limit.items()
            value, by = values[own["control"]], f"max({values[own['by']]},0)"
            text = f"clamp({value},-{by},{by})" if kind == "at_most" else f"{value}*(1-{own['amount']:.8g}*{by})"
            values[own["control"]] = self.stored(text, logic["controls"][own["control"]]["name"])
        return values

    def combined(self, kind: str, terms: list[dict[str, Any]], signals: list[str]) -> str:
        parts = [self.curved(signals[term["signal"]], term.get("curve", [])) for term in terms]
        if kind == "min" and len(parts) > 1:
            return self.joined(parts, ",", "min({})")
        return self.joined(parts, "*", empty="1") if kind == "product" else self.joined(parts, "+")
