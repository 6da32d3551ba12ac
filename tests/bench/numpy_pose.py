"""Peer: poses a rig with numpy, a batch at a time."""

from pathlib import Path

import numpy as np
from glb import Array
from job import Job, least_seconds, serve
from model import Model

BATCH = 64


class Poser:
    """Positions are by pose, axis and vertex, so that every inner loop runs along the vertices."""

    def __init__(self, model: Model) -> None:
        shapes = np.concatenate([model.deltas(), model.positions[None]])
        self.shapes = np.ascontiguousarray(shapes.transpose(0, 2, 1)).reshape(len(shapes), -1)
        self.out = np.empty((BATCH, 3, len(model.positions)), np.float32)
        self.skin = []
        for bone, weights in enumerate(model.bone_weights()):
            if len(held := np.flatnonzero(weights)):
                # A slice is much faster than a gather, even with some vertices in it that the bone does not hold.
                span = slice(held[0], held[-1] + 1)
                self.skin.append((bone, span, weights[span], np.empty_like(self.out[0, :, span])))

    def pose(self, weights: Array, skinning: Array) -> Array:
        """Up to a batch of poses. The next call writes over them."""
        out = self.out[: len(weights)]
        np.matmul(np.pad(weights, ((0, 0), (0, 1)), constant_values=1), self.shapes, out=out.reshape(len(out), -1))
        # Weights sum to 1, so each bone need only add how far it moves a vertex, and one at rest costs nothing.
        changes = (skinning - np.eye(4, dtype=np.float32))[:, :, :3]
        moving = [each for each in self.skin if np.abs(changes[:, each[0]]).max() > 1e-7]
        # One pose stays in the cache through these steps, and a batch does not.
        for positions, change in zip(out, changes, strict=True):
            for bone, span, held, move in moving:
                np.matmul(change[bone, :, :3], positions[:, span], out=move)
                move += change[bone, :, 3:]
                move *= held
            for _, span, _, move in moving:
                positions[:, span] += move
        return out


def main(job: Job) -> Job:
    poser = Poser(Model(Path(job["model"])))
    weights, skinning = np.array(job["weights"], np.float32), np.array(job["skinning"], np.float32)
    np.save(job["first"], poser.pose(weights[:BATCH], skinning[:BATCH])[0].T)

    def pose_all() -> None:
        for start in range(0, len(weights), BATCH):
            poser.pose(weights[start : start + BATCH], skinning[start : start + BATCH])

    return {"seconds": least_seconds(job["passes"], pose_all) / len(weights), "version": f"numpy {np.__version__}"}


if __name__ == "__main__":
    serve(main)
