"""The two ways of deciding, as far as fitting a calibration needs them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from cascades.face import Portrait
from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.basis import unit
from live_recog.eigenfaces.classic import NearestSnapshot
from live_recog.eigenfaces.cues import COVERED_IN_BOTH, Comparer, Comparison
from live_recog.eigenfaces.features import pixels
from live_recog.eigenfaces.templates import fit_templates

_LIGHT_RANK = 8  # the leading eigenfaces, which follow the light
_PLACES_TO_DOUBLE = 2.0  # a stranger's weight, of the 144 on a face that may be covered in both


@dataclass(frozen=True)
class Texture:
    background: Background

    def encode(self, portraits: Sequence[Portrait]) -> Array:
        return self.background.encode(portraits)

    def light(self, codes: Array) -> Array:
        """Unit rows that are alike for faces in one light."""
        return codes[:, self.background.parts["room"]]

    def compare(self, snapshots: Array, counts: Array, faces: Array) -> Comparison:
        templates = fit_templates(snapshots, counts, self.background)
        return Comparer(templates, self.background).compare(faces)

    def risk(self, cues: Array) -> Array:
        """More strangers pass where they wear what the snapshots do, since its edge matches."""
        return 1 + cues[:, COVERED_IN_BOTH] / _PLACES_TO_DOUBLE


@dataclass(frozen=True)
class Pixels:
    """Its codes are only the `classic` part, which spares measuring any texture."""

    background: Background

    def encode(self, portraits: Sequence[Portrait]) -> Array:
        return self.background.encode_pixels(pixels(np.array([p.crop() for p in portraits])))

    def light(self, codes: Array) -> Array:
        return unit(codes[:, :_LIGHT_RANK])

    def compare(self, snapshots: Array, counts: Array, faces: Array) -> Comparison:
        return NearestSnapshot.fit(snapshots, counts, self.background.eigenfaces).compare(faces)

    def risk(self, cues: Array) -> Array:
        return np.ones(len(cues))


Method = Texture | Pixels
