"""A GLB of one mesh as arrays, with its vertices counted through the primitives in order."""

from pathlib import Path

import numpy as np
from glb import Array, Glb, Json


class Model:
    def __init__(self, path: Path) -> None:
        self.glb = Glb.load(path)
        self.positions = self.glb.attribute("POSITION")
        self.targets: list[str] = self.glb.document["meshes"][0]["extras"]["targetNames"]
        primitives, accessors = self.glb.primitives(), self.glb.document["accessors"]
        self.counts: list[int] = [accessors[each["attributes"]["POSITION"]]["count"] for each in primitives]
        starts = np.cumsum([0, *self.counts[:-1]])
        corners = [self.glb.read(each["indices"]) + start for each, start in zip(primitives, starts, strict=True)]
        self.triangles = np.concatenate(corners).reshape(-1, 3).astype(np.int64)

    def deltas(self) -> Array:
        """By target, vertex and axis."""
        pieces = [[self.glb.read(target["POSITION"]) for target in each["targets"]] for each in self.glb.primitives()]
        return np.concatenate(pieces, axis=1)

    def colours(self) -> Array:
        """The base colour and alpha of each vertex's material."""
        materials = [self.glb.document["materials"][each["material"]] for each in self.glb.primitives()]
        factors = [each.get("pbrMetallicRoughness", {}).get("baseColorFactor", [1] * 4) for each in materials]
        return np.repeat(np.array(factors, np.float32), self.counts, axis=0)

    def bones(self) -> list[str]:
        return [self.glb.document["nodes"][node]["name"] for node in self.glb.document["skins"][0]["joints"]]

    def bone_weights(self) -> Array:
        """By bone and vertex."""
        weights = np.zeros((len(self.bones()), len(self.positions)), np.float32)
        vertices = np.arange(len(self.positions))[:, None]
        np.add.at(weights, (self.glb.attribute("JOINTS_0"), vertices), self.glb.attribute("WEIGHTS_0"))
        return weights

    def skinning(self, posed: Json) -> Array:
        """The matrix that takes a vertex from bind space, by pose and bone, for what the `poses` program wrote."""
        nodes, skin = self.glb.document["nodes"], self.glb.document["skins"][0]
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}
        order = [posed["bones"].index(name) for name in self.bones()]
        inverse_binds = self.glb.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)

        def world(node: int, moved: dict[int, Json]) -> Array:
            local = matrix(moved.get(node, nodes[node]))
            return world(parents[node], moved) @ local if node in parents else local

        worlds = []
        for pose in posed["poses"]:
            moved = {node: pose["bones"][index] for node, index in zip(skin["joints"], order, strict=True)}
            worlds.append([world(node, moved) for node in skin["joints"]])
        return np.asarray(np.array(worlds) @ inverse_binds, np.float32)

    def weights(self, posed: Json) -> Array:
        """By pose and target, for what the `poses` program wrote."""
        order = [posed["targets"].index(name) for name in self.targets]
        return np.array([pose["weights"] for pose in posed["poses"]], np.float32)[:, order]


def matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", [0, 0, 0, 1])
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    local = np.eye(4)
    local[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", [1, 1, 1])
    local[:3, 3] = node.get("translation", [0, 0, 0])
    return local
