"""Gives a mesh back the quads and n-gons of its source, and joins the vertices that glTF split at seams."""

from typing import Any

import bmesh
import bpy
import numpy as np
from numpy.typing import NDArray

from .model import VERTEX_MARK, Model

NORMALS = "rigsmith_normals"


def restore_polygons(model: Model) -> None:
    source = model.rig["source"]
    points = np.concatenate([np.arange(first, first + count) for first, count in source["vertex_runs"]])
    runs = np.array(source.get("polygon_runs", [[1, len(model.triangles)]]))
    sizes = np.repeat(runs[:, 0], runs[:, 1])
    if sizes.sum() != len(model.triangles) or len(sizes) == len(model.triangles) and len(set(points)) == len(points):
        return
    polygons = np.repeat(np.arange(len(sizes)), sizes)
    polygon_of = dict(zip(map(tuple, np.sort(model.triangles).tolist()), polygons.tolist(), strict=True))
    for mesh in {own.data for own, _ in model.meshes()}:
        rejoin(mesh, polygon_of, points)


def rejoin(mesh: bpy.types.Mesh, polygon_of: dict[tuple[int, ...], int], points: NDArray[np.int64]) -> None:
    # Custom normals are stored relative to the faces round them, so they are carried as plain vectors.
    has_normals = mesh.has_custom_normals
    normals = floats(mesh.corner_normals, "vector", 3)
    mesh.attributes.new(NORMALS, "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", normals.ravel())
    numbers = floats(mesh.attributes[VERTEX_MARK].data, "value", 1).astype(int).ravel().tolist()
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else []
    travels = np.hstack([floats(mesh.vertices, "co", 3), *(floats(block.data, "co", 3) for block in blocks)])

    edited = bmesh.new()
    edited.from_mesh(mesh)
    polygon = {face: polygon_of.get(tuple(sorted(numbers[own.index] for own in face.verts))) for face in edited.faces}
    diagonals = [
        edge
        for edge in edited.edges
        if len(edge.link_faces) == 2 and polygon[edge.link_faces[0]] == polygon[edge.link_faces[1]] is not None
    ]
    bmesh.ops.dissolve_edges(edited, edges=diagonals, use_verts=False)

    # Two that the rig moves apart, such as a lip's and a tooth's, stay two.
    mark, weights = edited.verts.layers.float[VERTEX_MARK], edited.verts.layers.deform.active
    place_of = {number: place for place, number in enumerate(numbers)}
    firsts: dict[tuple[Any, ...], Any] = {}
    twins = {}
    for vertex in edited.verts:
        number = int(vertex[mark])
        skin = tuple(sorted(vertex[weights].items())) if weights else ()
        first = firsts.setdefault((points[number], travels[place_of[number]].tobytes(), skin), vertex)
        if first is not vertex:
            twins[vertex] = first
    bmesh.ops.weld_verts(edited, targetmap=twins)
    edited.verts.sort(key=lambda vertex: int(points[int(vertex[mark])]))
    for edge in edited.edges:
        edge.smooth = True
    edited.to_mesh(mesh)
    edited.free()

    normals = floats(mesh.attributes[NORMALS].data, "vector", 3)
    mesh.attributes.remove(mesh.attributes[NORMALS])
    if has_normals:
        mesh.normals_split_custom_set(normals.tolist())


def floats(items: bpy.types.bpy_prop_collection, key: str, width: int) -> NDArray[np.float32]:
    numbers = np.empty(len(items) * width, np.float32)
    items.foreach_get(key, numbers)
    return numbers.reshape(-1, width)
