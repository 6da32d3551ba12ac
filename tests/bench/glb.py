"""Reads and writes the little of GLB that the ICT heads and the rigs built from them use."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]

TYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


@dataclass
class Glb:
    document: Json
    data: bytearray

    @staticmethod
    def load(path: Path) -> "Glb":
        raw = path.read_bytes()
        (length,) = struct.unpack_from("<I", raw, 12)
        return Glb(json.loads(raw[20 : 20 + length]), bytearray(raw[28 + length :]))

    def save(self, path: Path) -> None:
        text = json.dumps({**self.document, "buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)

    def primitives(self) -> list[Json]:
        return [primitive for mesh in self.document["meshes"] for primitive in mesh["primitives"]]

    def read(self, index: int) -> Array:
        """An accessor, with a row for each element."""
        accessor = self.document["accessors"][index]
        kind, count, width = accessor["componentType"], accessor["count"], WIDTHS[accessor["type"]]
        values = np.zeros((count, width), TYPES[kind])
        if "bufferView" in accessor:
            values[:] = self._rows(accessor, kind, count, width)
        if sparse := accessor.get("sparse"):
            places = self._rows(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[places[:, 0]] = self._rows(sparse["values"], kind, sparse["count"], width)
        if accessor.get("normalized"):
            return np.asarray(np.maximum(values / np.iinfo(TYPES[kind]).max, -1), np.float32)
        return values

    def attribute(self, name: str) -> Array:
        """An attribute of all the primitives, one after another."""
        return np.concatenate([self.read(primitive["attributes"][name]) for primitive in self.primitives()])

    def add(self, values: Array, *, sparse: bool = False) -> int:
        """Adds an accessor of 32-bit values, with a row for each element."""
        accessor: Json = {
            "componentType": next(code for code, kind in TYPES.items() if values.dtype == np.dtype(kind)),
            "type": next(name for name, width in WIDTHS.items() if width == values.shape[1]),
            "count": len(values),
            "min": values.min(axis=0).tolist(),
            "max": values.max(axis=0).tolist(),
        }
        if sparse:
            # A sparse accessor may not be empty.
            places = np.flatnonzero(values.any(axis=1)) if values.any() else np.zeros(1, int)
            accessor["sparse"] = {
                "count": len(places),
                "indices": {"bufferView": self._add_view(places.astype("<u4")), "componentType": 5125},
                "values": {"bufferView": self._add_view(values[places])},
            }
        else:
            accessor["bufferView"] = self._add_view(values)
        self.document["accessors"].append(accessor)
        return len(self.document["accessors"]) - 1

    def _rows(self, place: Json, kind: int, count: int, width: int) -> Array:
        view, dtype = self.document["bufferViews"][place["bufferView"]], np.dtype(TYPES[kind])
        start = view.get("byteOffset", 0) + place.get("byteOffset", 0)
        strides = (view.get("byteStride", width * dtype.itemsize), dtype.itemsize)
        return np.ndarray((count, width), dtype, self.data, start, strides)

    def _add_view(self, values: Array) -> int:
        self.document["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes})
        self.data += values.tobytes()
        return len(self.document["bufferViews"]) - 1
