"""What faces in general look like, and the code that places one face among them.

A code is one float32 vector, with the parts that `Background.parts` names:

    fine, coarse, asymmetry   texture in three whitened eigenspaces, at unit length
    pixels, detail            plain eigenface coefficients, and the same whitened, at unit length
    shape, conditions         coarse-texture coefficients, and the leading ones whitened, likewise
    room                      texture along the directions that light and cameras move it, likewise
    clarity                   the share of the face's fine detail that the picture seems to keep
    distance                  from face space, as a multiple of the typical face's
    commonness                how much of the face lies where faces vary most, so matches by chance
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from cascades.face import Portrait
from live_recog.eigenfaces.basis import Basis, unit
from live_recog.eigenfaces.features import ASYMMETRY, COARSE, FINE, pixels, texture
from live_recog.eigenfaces.projection import Projection

CHANNELS = {"fine": FINE, "coarse": COARSE, "asymmetry": ASYMMETRY}
CONDITIONS_RANK = 50
TRAITS = ("clarity", "distance", "commonness")
"""The parts that are one number each."""


@dataclass(frozen=True, eq=False)
class Background:
    texture_mean: Array
    projections: dict[str, Projection]
    """One for each of `CHANNELS`."""
    clarity: Array
    """A weight for each entry of a centred texture, then a constant."""
    face_space: Basis
    """Of coarse texture."""
    typical_distance: float
    eigenfaces: Basis
    """Of pixels."""
    room_directions: Array
    """(k, texture size)"""
    room_origin: Array
    """(k,) where a face in ordinary light lies along them."""
    variances: Array
    """Of each entry of a code, over faces in general. Within a part they are uncorrelated."""

    @cached_property
    def parts(self) -> dict[str, slice]:
        sizes = {name: len(self.projections[name].whole) for name in CHANNELS}
        sizes |= {
            "pixels": len(self.eigenfaces.spread),
            "detail": len(self.eigenfaces.spread),
            "shape": len(self.face_space.spread),
            "conditions": CONDITIONS_RANK,
            "room": len(self.room_directions),
        }
        sizes |= dict.fromkeys(TRAITS, 1)
        ends = accumulate(sizes.values())
        return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}

    @property
    def code_size(self) -> int:
        return int(self.parts[TRAITS[-1]].stop)

    @property
    def signature_size(self) -> int:
        return int(self.parts["asymmetry"].stop)

    def encode(self, portraits: Sequence[Portrait]) -> Array:
        """(n, code_size). A batch is several times cheaper than its faces one by one."""
        if not portraits:
            return np.empty((0, self.code_size), np.float32)
        crops = np.array([portrait.crop() for portrait in portraits])
        return self.encode_rows(
            np.array([texture(portrait) for portrait in portraits]), pixels(crops)
        )

    def encode_rows(self, textures: Array, pixel_rows: Array | None = None) -> Array:
        """Codes from features. Without `pixel_rows`, the parts made of pixels are zero."""
        centred = textures - self.texture_mean
        parts = {
            name: self.projections[name].project(centred[:, span])
            for name, span in CHANNELS.items()
        }
        if pixel_rows is None:
            pixel_rows = np.tile(self.eigenfaces.mean, (len(textures), 1))
        plain = self.eigenfaces.project(pixel_rows)
        shape = self.face_space.project(textures[:, COARSE])
        missed = np.linalg.norm(textures[:, COARSE] - self.face_space.rebuild(shape), axis=1)
        parts |= {
            "pixels": unit(plain),
            "detail": unit(plain / self.eigenfaces.spread),
            "shape": unit(shape),
            "conditions": unit((shape / self.face_space.spread)[:, :CONDITIONS_RANK]),
            "room": unit(centred @ self.room_directions.T - self.room_origin),
            "clarity": centred @ self.clarity[:-1] + self.clarity[-1],
            "distance": missed / self.typical_distance,
            "commonness": np.sum(
                [
                    np.log(
                        parts[name] ** 2 @ self.variances[self.parts[name]] * parts[name].shape[1]
                    )
                    for name in CHANNELS
                ],
                axis=0,
            ),
        }
        return np.column_stack([parts[name] for name in self.parts]).astype(np.float32)

    def distance(self, codes: Array) -> Array:
        """From face space. A typical face is at 1."""
        return codes[..., self.parts["distance"].start]

    def signature(self, codes: Array) -> Array:
        """Unit vectors whose dot product says how alike two faces are, with no gallery."""
        return unit(codes[..., : self.signature_size].astype(np.float32, copy=False))

    def save(self, path: Path) -> None:
        """Matrices are stored as 8-bit rows with a scale each, which costs no accuracy."""
        arrays: dict[str, Array] = {
            "texture_mean": self.texture_mean,
            "clarity": self.clarity,
            "typical_distance": np.array(self.typical_distance),
            "room_origin": self.room_origin,
            "variances": self.variances,
        }
        matrices = {"room_directions": self.room_directions}
        for name, projection in self.projections.items():
            arrays[f"{name}_mean"] = projection.mean
            matrices |= {f"{name}_patches": projection.patches, name: projection.whole}
        for name, basis in (("face_space", self.face_space), ("eigenfaces", self.eigenfaces)):
            arrays |= {f"{name}_mean": basis.mean, f"{name}_spread": basis.spread}
            matrices[name] = basis.components
        for name, matrix in matrices.items():
            scale = np.abs(matrix).max(axis=-1, keepdims=True).astype(np.float32) / 127
            arrays |= {name: np.round(matrix / scale).astype(np.int8), f"{name}_scale": scale}
        np.savez(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Background":
        with np.load(path) as stored:

            def matrix(name: str) -> Array:
                return np.asarray(stored[name] * stored[f"{name}_scale"])

            def basis(name: str) -> Basis:
                return Basis(stored[f"{name}_mean"], matrix(name), stored[f"{name}_spread"])

            def projection(name: str) -> Projection:
                return Projection(matrix(f"{name}_patches"), stored[f"{name}_mean"], matrix(name))

            return cls(
                stored["texture_mean"],
                {name: projection(name) for name in CHANNELS},
                stored["clarity"],
                basis("face_space"),
                float(stored["typical_distance"]),
                basis("eigenfaces"),
                matrix("room_directions"),
                stored["room_origin"],
                stored["variances"],
            )
