"""What faces in general look like, and the code that places one face among them.

A code is one float32 vector, with the parts that `Background.parts` names:

    fine, coarse, asymmetry   uncovered texture in three whitened eigenspaces, at unit length
    pixels, detail            plain eigenface coefficients, and the same whitened, at unit length
    shape, conditions         coarse-texture coefficients, and the leading ones whitened, likewise
    room                      texture along the directions that light and cameras move it, likewise
    cover                     the chance that each of 144 places is covered
    classic                   plain eigenface coefficients as they are, then what they miss
    uncovered_distance        as `distance`, over the rest
    clarity                   the share of the face's fine detail that the picture seems to keep
    distance                  from face space, as a multiple of the typical face's
    commonness                how much of the face lies where faces vary most, so matches by chance
    covered                   the share of it that is covered
    turn, tip                 how far the nose tip is to either side, and down, in face widths
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from cascades.arrays import Array
from cascades.eight_bit import EightBit
from cascades.face import CROP_PX, Portrait, turnedness
from cascades.regressor import Regressor
from cascades.weights_file import load_weights, save_weights
from live_recog.eigenfaces.basis import Basis, unit
from live_recog.eigenfaces.cover import CELLS, covered_pixels, find_cover, without_cover
from live_recog.eigenfaces.features import ASYMMETRY, COARSE, FINE, PATCHES, pixels, texture
from live_recog.eigenfaces.projection import Projection

CHANNELS = {"fine": FINE, "coarse": COARSE, "asymmetry": ASYMMETRY}
CONDITIONS_RANK = 50
TRAITS = ("clarity", "distance", "commonness", "covered", "turn", "tip")
"""The parts that are one number each."""

_COVERED = 0.08  # dark glasses cover 0.13 of a face, and a bare one seems to have 0.01 covered
_BASES = ("face_space", "eigenfaces")
_PLAIN_FIELDS = (
    "texture_mean",
    "clarity",
    "typical_distance",
    "room_directions",
    "room_origin",
    "variances",
)


def visible_channels(centred: Array, cover: Array) -> dict[str, tuple[Array, Array]]:
    """For each channel, its entries with the cover left out, and how visible each patch is."""
    kept, visible = without_cover(centred, cover)
    return {
        name: (kept[:, span], visible[:, span].reshape(len(kept), PATCHES, -1).mean(axis=2))
        for name, span in CHANNELS.items()
    }


@dataclass(frozen=True, eq=False)
class Background:
    texture_mean: Array
    cover_finder: Regressor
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
    """(k, entries up to the end of `ASYMMETRY`)"""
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
            "cover": CELLS**2,
            "classic": len(self.eigenfaces.spread) + 1,
            "uncovered_distance": 1,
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
        textures = np.array([texture(portrait) for portrait in portraits])
        return self.encode_rows(
            textures, pixels(crops), np.array([each.turn for each in portraits])
        )

    def encode_rows(
        self, textures: Array, pixel_rows: Array | None = None, turns: Array | None = None
    ) -> Array:
        """Codes from features. The parts that are made from what is not given are zero."""
        centred = textures - self.texture_mean
        cover = find_cover(self.cover_finder, centred)
        channels = visible_channels(centred, cover)
        parts = {name: self.projections[name].project(*channels[name]) for name in CHANNELS}
        turns = np.zeros(len(textures)) if turns is None else turns
        if pixel_rows is None:
            pixel_rows = np.tile(self.eigenfaces.mean, (len(textures), 1))
        classic = self.encode_pixels(pixel_rows)
        plain = classic[:, :-1]
        kept, visible = channels["coarse"]
        shapes, errors = self._in_face_space(
            np.concatenate([textures[:, COARSE], kept + self.texture_mean[COARSE]])
        )
        room = self._eight_bit["room"].products(centred[:, : ASYMMETRY.stop])
        shape, (missed, missed_uncovered) = shapes[: len(kept)], errors.reshape(2, -1)
        parts |= {
            "classic": classic,
            "pixels": unit(plain),
            "detail": unit(plain / self.eigenfaces.spread),
            "shape": unit(shape),
            "conditions": unit((shape / self.face_space.spread)[:, :CONDITIONS_RANK]),
            "room": unit(room - self.room_origin),
            "clarity": centred @ self.clarity[:-1] + self.clarity[-1],
            "cover": cover.reshape(len(cover), -1),
            "covered": cover.mean(axis=(1, 2)),
            "turn": np.abs(turns.real),
            "tip": turns.imag,
            "distance": missed / self.typical_distance,
            "uncovered_distance": missed_uncovered
            / self.typical_distance
            / np.sqrt(visible.mean(axis=1) + 1e-6),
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

    def encode_pixels(self, rows: Array) -> Array:
        """The `classic` part of the codes. The error is a share of the crop's contrast."""
        centred = rows - self.eigenfaces.mean
        plain = self._eight_bit["pixels"].products(centred)
        # The eigenfaces are orthonormal, so what they miss needs no rebuilding.
        missed = np.vecdot(centred, centred) - np.vecdot(plain, plain)
        return np.column_stack([plain, np.sqrt(missed.clip(0) / rows.shape[1])])

    def _in_face_space(self, coarse: Array) -> tuple[Array, Array]:
        """Coefficients, and the length of what they miss, which is found without rebuilding."""
        centred = coarse - self.face_space.mean
        shapes = self._eight_bit["shape"].products(centred)
        missed = np.vecdot(centred, centred) - np.vecdot(shapes @ self._explained, shapes)
        return shapes, np.sqrt(missed.clip(0))

    @cached_property
    def _explained(self) -> Array:
        """It would be the identity, if rounding had left the components exactly orthonormal."""
        overlaps = self.face_space.components @ self.face_space.components.T
        return np.asarray(2 * np.eye(len(overlaps), dtype=np.float32) - overlaps)

    @cached_property
    def _eight_bit(self) -> dict[str, EightBit]:
        return {
            "pixels": EightBit(self.eigenfaces.components),
            "shape": EightBit(self.face_space.components),
            "room": EightBit(self.room_directions),
        }

    def trait(self, codes: Array, name: str) -> Array:
        return codes[..., self.parts[name].start]

    def turnedness(self, codes: Array) -> Array:
        return turnedness(self.trait(codes, "turn") + 1j * self.trait(codes, "tip"))

    def hindrance(self, codes: Array) -> Array:
        """How turned or covered faces are. From 1, that is why one may go unnamed."""
        return np.asarray(
            np.maximum(self.turnedness(codes), self.trait(codes, "covered") / _COVERED)
        )

    def covered_pixels(self, code: Array) -> Array:
        """(CROP_PX, CROP_PX) true or false."""
        return covered_pixels(code[self.parts["cover"]], CROP_PX)

    def distance(self, codes: Array) -> Array:
        """From face space, of what is not covered. A typical face is at 1."""
        return self.trait(codes, "uncovered_distance")

    def signature(self, codes: Array) -> Array:
        """Unit vectors whose dot product says how alike two faces are, with no gallery."""
        return unit(codes[..., : self.signature_size].astype(np.float32, copy=False))

    def save(self, path: Path) -> None:
        arrays = {name: np.asarray(getattr(self, name)) for name in _PLAIN_FIELDS}
        arrays |= self.cover_finder.arrays("cover")
        for name, each in (*self.projections.items(), *((n, getattr(self, n)) for n in _BASES)):
            arrays |= {f"{name}_{field}": array for field, array in vars(each).items()}
        save_weights(path, arrays)

    @classmethod
    def load(cls, path: Path) -> Background:
        stored = load_weights(path)

        def among(kind: Any, name: str) -> Any:
            return kind(*(stored[f"{name}_{field.name}"] for field in fields(kind)))

        plain: dict[str, Any] = {name: stored[name] for name in _PLAIN_FIELDS}
        return cls(
            cover_finder=among(Regressor, "cover"),
            projections={name: among(Projection, name) for name in CHANNELS},
            **{name: among(Basis, name) for name in _BASES},
            **plain,
        )
