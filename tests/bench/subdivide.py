"""Makes a denser head of the same shape, by cutting each triangle into nine.

Usage: python subdivide.py IN.glb OUT.glb
"""

import sys
from pathlib import Path

import numpy as np
from glb import Array, Glb

# Each new vertex is the mean of three corners of its triangle, which need not differ.
POINTS = [[0, 0, 0], [0, 0, 1], [0, 0, 2], [0, 1, 1], [0, 1, 2], [0, 2, 2], [1, 1, 1], [1, 1, 2], [1, 2, 2], [2, 2, 2]]
NINE = [[0, 1, 2], [1, 3, 4], [1, 4, 2], [2, 4, 5], [3, 6, 7], [3, 7, 4], [4, 7, 8], [4, 8, 5], [5, 8, 9]]


def cut(triangles: Array) -> tuple[Array, Array]:
    """The three old vertices of each new one, and the new triangles. Neighbours share the vertices on their edge."""
    sources, numbers = np.unique(np.sort(triangles[:, POINTS]).reshape(-1, 3), axis=0, return_inverse=True)
    return sources, numbers.reshape(-1, len(POINTS))[:, NINE].reshape(-1, 3)


def blend(values: Array, sources: Array) -> Array:
    # In double precision the order of the three does not show, so both sides of a seam get the same position.
    return np.asarray(values[sources].mean(axis=1, dtype=np.float64), np.float32)


def subdivide(source: Path, out: Path) -> tuple[int, int]:
    """Writes the denser head, and gives the number of vertices before and after."""
    old, new = Glb.load(source), Glb.load(source)
    new.document.update(accessors=[], bufferViews=[])
    new.data.clear()
    for primitive in new.primitives():
        sources, triangles = cut(old.read(primitive["indices"]).reshape(-1, 3))
        primitive["indices"] = new.add(triangles.astype(np.uint32).reshape(-1, 1))
        for name, index in primitive["attributes"].items():
            values = blend(old.read(index), sources)
            if name == "NORMAL":
                values /= np.linalg.norm(values, axis=1, keepdims=True)
            primitive["attributes"][name] = new.add(values)
        for target in primitive.get("targets", []):
            for name, index in target.items():
                target[name] = new.add(blend(old.read(index), sources), sparse=True)
    new.save(out)
    return len(old.attribute("POSITION")), len(new.attribute("POSITION"))


if __name__ == "__main__":
    print("{} vertices, to {}".format(*subdivide(Path(sys.argv[1]), Path(sys.argv[2]))))
