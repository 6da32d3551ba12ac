"""Imports the GLB with Blender's own importer, marked so that its nodes and vertices can be found again."""

import json
import struct
import tempfile
from bisect import bisect
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector
from numpy.typing import NDArray

NEWEST_VERSION = 2
# What the importer makes of an entry of `extras` and of an attribute: a custom property, and an attribute.
NODE_MARK = "rigsmith_node"
VERTEX_MARK = "_RIGSMITH_VERTEX"
Y_UP_TO_Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))


class Model:
    """A built GLB, and what Blender has made of it."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        if data[:4] != b"glTF":
            raise ValueError(f"{path} is not a GLB")
        length = struct.unpack_from("<I", data, 12)[0]
        self.name = path.stem
        self.gltf: dict[str, Any] = json.loads(data[20 : 20 + length])
        self.binary = bytearray(data[28 + length :])
        extras = self.gltf.get("extras")
        self.rig: dict[str, Any] = extras.pop("rigsmith", {}) if isinstance(extras, dict) else {}
        if not self.rig:
            raise ValueError(f"{path} has no rig logic: write it with `rigsmith build`")
        if self.rig["version"] > NEWEST_VERSION:
            raise ValueError(f"{path} is newer than this script: write another with `rigsmith blender`")
        self.logic: dict[str, Any] = self.rig["logic"]
        nodes = self.gltf["nodes"]
        graft = self.rig.get("graft") or {
            "bones": self.gltf["skins"][0]["joints"],
            "meshes": [index for index, node in enumerate(nodes) if "mesh" in node],
            "targets": self.gltf["meshes"][0].get("extras", {}).get("targetNames", []),
        }
        self.bone_nodes: list[int] = graft["bones"]
        self.head_node: int | None = graft.get("head", self.bone_nodes[0] if self.bone_nodes else None)
        self.mesh_nodes: list[int] = graft["meshes"]
        self.targets: list[str] = graft["targets"]
        self.parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}
        # Three of the rig's vertices for each of its triangles.
        self.triangles: Any = None
        # For each of the mesh nodes, its first vertex.
        self.firsts: list[int] = []
        self.objects: list[Any] = []

    def load(self) -> None:
        """Leaves out the controls' clips, which the board replaces."""
        clips = [own for own in self.gltf.pop("animations", []) if "rigsmith" not in as_table(own.get("extras"))]
        self.lift_scales(clips)
        self.gltf["animations"] = [self.decoy(), *clips]
        self.mark_vertices()
        for index, node in enumerate(self.gltf["nodes"]):
            node["extras"] = {**as_table(node.get("extras")), NODE_MARK: index}
        self.binary += bytes(-len(self.binary) % 4)
        self.gltf["buffers"][0]["byteLength"] = len(self.binary)
        text = json.dumps(self.gltf).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        before = set(bpy.data.objects)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.glb"
            path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
            bpy.ops.import_scene.gltf(filepath=str(path), guess_original_bind_pose=False, disable_bone_shape=True)
        decoy = next(own for own in bpy.data.objects if own.get(NODE_MARK) == len(self.gltf["nodes"]) - 1)
        bpy.data.batch_remove([decoy.animation_data.action, decoy])
        self.objects = [own for own in bpy.data.objects if own not in before]
        bpy.context.view_layer.update()

    def lift_scales(self, clips: list[dict[str, Any]]) -> None:
        """Moves the scale of a root joint onto a new node above it, which becomes the armature.

        Blender would hold it as a pose, on a mesh that is a hundred times too large and so is rounded as coarsely.
        """
        nodes = self.gltf["nodes"]
        joints = {joint for skin in self.gltf.get("skins", []) for joint in skin["joints"]}
        animated = {channel["target"].get("node") for clip in clips for channel in clip["channels"]}
        roots = [joint for joint in joints if joints.isdisjoint(self.ancestors(joint))]
        if len(roots) != 1 or roots[0] in animated:
            return
        (root,) = roots
        scale = nodes[root].get("scale", [1, 1, 1])
        if scale[0] <= 0 or abs(scale[0] - 1) < 0.01:
            return
        nodes[root]["scale"] = [own / scale[0] for own in scale]
        nodes[root]["translation"] = [own / scale[0] for own in nodes[root].get("translation", [0, 0, 0])]
        for holder, key in [(own, "children") for own in nodes] + [
            (own, "nodes") for own in self.gltf.get("scenes", [])
        ]:
            if root in holder.get(key, []):
                holder[key][holder[key].index(root)] = len(nodes)
        if root in self.parents:
            self.parents[len(nodes)] = self.parents[root]
        self.parents[root] = len(nodes)
        nodes.append({"name": self.name, "scale": [scale[0]] * 3, "children": [root]})
        for skin in self.gltf["skins"]:
            skin.pop("skeleton", None)

    def ancestors(self, node: int) -> list[int]:
        return [self.parents[node], *self.ancestors(self.parents[node])] if node in self.parents else []

    def decoy(self) -> dict[str, Any]:
        """The importer plays the first clip and mutes the others. This one, on its own node, leaves all at rest."""
        self.gltf["nodes"].append({})
        node = len(self.gltf["nodes"]) - 1
        scene = self.gltf.setdefault("scenes", [{"nodes": [own for own in range(node) if own not in self.parents]}])
        scene[self.gltf.get("scene", 0)].setdefault("nodes", []).append(node)
        times, places = (self.add_accessor(np.zeros(count, "<f4")) for count in (1, 3))
        self.gltf["accessors"][places].update(count=1, type="VEC3")
        channel = {"sampler": 0, "target": {"node": node, "path": "translation"}}
        return {"name": "rigsmith rest", "channels": [channel], "samplers": [{"input": times, "output": places}]}

    def mark_vertices(self) -> None:
        """Numbers the vertices as the rig does, since the importer drops and reorders some."""
        first, triangles = 0, []
        for node in self.mesh_nodes:
            self.firsts.append(first)
            primitives = self.gltf["meshes"][self.gltf["nodes"][node]["mesh"]]["primitives"]
            positions = [own["attributes"].get("POSITION") for own in primitives]
            for primitive, accessor in zip(primitives, positions, strict=True):
                if accessor is None or primitive.get("mode", 4) < 4:
                    continue
                count = self.gltf["accessors"][accessor]["count"]
                corners = self.indices(primitive["indices"]) if "indices" in primitive else np.arange(count)
                used = np.unique(corners) if positions.count(accessor) > 1 else np.arange(count)
                numbers = np.zeros(count, np.int64)
                numbers[used] = first + np.arange(len(used))
                first += len(used)
                triangles.append(numbers[corners[: len(corners) // 3 * 3]].reshape(-1, 3))
                # Blender 4.5 holds a mesh's custom attributes in a set, and mixes them up if there are two.
                for name in [own for own in primitive["attributes"] if own.startswith("_") and own != VERTEX_MARK]:
                    print(f"rigsmith: the attribute {name!r} is left out of the scene")
                    del primitive["attributes"][name]
                primitive["attributes"].setdefault(VERTEX_MARK, self.add_accessor(numbers.astype("<f4")))
        self.triangles = np.concatenate(triangles)

    def indices(self, index: int) -> NDArray[np.int64]:
        accessor = self.gltf["accessors"][index]
        start = self.gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        kind = {5121: "u1", 5123: "<u2", 5125: "<u4"}[accessor["componentType"]]
        return np.frombuffer(self.binary, kind, accessor["count"], start).astype(np.int64)

    def add_accessor(self, floats: NDArray[np.float32]) -> int:
        self.binary += bytes(-len(self.binary) % 4)
        self.gltf["bufferViews"].append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": floats.nbytes})
        self.binary += floats.tobytes()
        view = len(self.gltf["bufferViews"]) - 1
        accessor = {"bufferView": view, "componentType": 5126, "count": len(floats), "type": "SCALAR"}
        self.gltf["accessors"].append(accessor)
        return len(self.gltf["accessors"]) - 1

    def meshes(self) -> list[tuple[Any, dict[str, Any]]]:
        """Each object that shows a mesh, with the glTF's. The importer may have moved it off its node."""
        shown = [own for own in self.objects if own.type == "MESH" and VERTEX_MARK in own.data.attributes]
        numbers = [own.data.attributes[VERTEX_MARK].data[0].value for own in shown]
        nodes = [self.gltf["nodes"][self.mesh_nodes[bisect(self.firsts, number) - 1]] for number in numbers]
        return [(own, self.gltf["meshes"][node["mesh"]]) for own, node in zip(shown, nodes, strict=True)]

    def bone(self, node: int | None) -> tuple[Any, str] | None:
        """The armature that has a node as a bone, and its name there."""
        for armature in (own for own in self.objects if own.type == "ARMATURE" and node is not None):
            for own in armature.pose.bones:
                if node in (own.get(NODE_MARK), own.bone.get(NODE_MARK)):
                    return armature, own.name
        return None

    def world(self, index: int | None, is_scaled: bool = True) -> Matrix:
        """From a node's space at rest to Blender's world."""
        if index is None:
            return Y_UP_TO_Z_UP
        node = self.gltf["nodes"][index]
        if "matrix" in node:
            local = Matrix(np.reshape(node["matrix"], (4, 4)).T.tolist())
        else:
            x, y, z, w = node.get("rotation", (0, 0, 0, 1))
            scale = Vector(node.get("scale", (1, 1, 1))) if is_scaled else None
            local = Matrix.LocRotScale(Vector(node.get("translation", (0, 0, 0))), Quaternion((w, x, y, z)), scale)
        return self.world(self.parents.get(index)) @ local

    def head_to_world(self) -> Matrix:
        """From the space that the rig's anatomy is in."""
        columns = np.reshape(self.logic.get("space", np.eye(4, 3)), (4, 3))
        return Y_UP_TO_Z_UP @ Matrix(columns.T.tolist() + [[0, 0, 0, 1]]).inverted()

    def unmark(self) -> None:
        for own in self.objects:
            bones = [*own.pose.bones, *own.data.bones] if own.type == "ARMATURE" else []
            for holder in [own, *bones]:
                holder.pop(NODE_MARK, None)


def as_table(extras: object) -> dict[str, Any]:
    return extras if isinstance(extras, dict) else {}
