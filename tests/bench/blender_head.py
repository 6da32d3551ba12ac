"""A GLB in Blender, and how to pose it."""

import bpy
from job import Job
from mathutils import Matrix, Vector

# From glTF's axes to Blender's.
Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
VERSION = f"Blender {bpy.app.version_string}"


def point(position: list[float]) -> Vector:
    return Z_UP @ Vector(position)


def load(path: str, *, merge_vertices: bool = False) -> "bpy.types.Object":
    """Imports a GLB into an empty scene, and gives its one mesh."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path, merge_vertices=merge_vertices, disable_bone_shape=True)
    (face,) = (each for each in bpy.context.scene.objects if each.type == "MESH")
    return face


class Head:
    """The job's `model`, with its `weights` and `skinning` matrices as values for shape keys and pose bones."""

    def __init__(self, job: Job) -> None:
        self.face = load(job["model"])
        armature, shape_keys = self.face.find_armature(), self.face.data.shape_keys
        # The rig's clips would play over the poses.
        armature.animation_data_clear()
        shape_keys.animation_data_clear()
        self.keys = [shape_keys.key_blocks[name] for name in job["targets"]]
        for key in self.keys:
            key.slider_min, key.slider_max = -10, 10
        self.bones = [armature.pose.bones[name] for name in job["bones"]]
        self.weights: list[list[float]] = job["weights"]
        self.bases = [self._bases(matrices) for matrices in job["skinning"]]

    def _bases(self, skinning: list[list[list[float]]]) -> list[Matrix]:
        # The importer gives bones axes of its own, so glTF's local transforms do not carry over as they are.
        moves = {
            bone.name: Z_UP @ Matrix(rows) @ Z_UP.inverted() for bone, rows in zip(self.bones, skinning, strict=True)
        }
        bases = []
        for bone in self.bones:
            parent = moves[bone.parent.name] if bone.parent else Matrix.Identity(4)
            bases.append((parent @ bone.bone.matrix_local).inverted() @ moves[bone.name] @ bone.bone.matrix_local)
        return bases

    def pose(self, index: int) -> None:
        for key, weight in zip(self.keys, self.weights[index], strict=True):
            # Setting a value costs more than reading it.
            if key.value != weight:
                key.value = weight
        for bone, basis in zip(self.bones, self.bases[index], strict=True):
            bone.matrix_basis = basis
