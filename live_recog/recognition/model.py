"""Everything that was learned before any gallery, as one value that is passed in."""

import zlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from cascades.arrays import Array
from cascades.weights_file import load_weights
from live_recog import eigenfaces
from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.calibration import Calibration
from live_recog.eigenfaces.faceness import TYPICAL_PIXEL_ERROR

Features = Literal["texture", "pixels"]

WEIGHTS = Path(eigenfaces.__file__).parent / "weights"
BACKGROUND_FILE = WEIGHTS / "background.npz"
LIVENESS_FILE = WEIGHTS / "liveness.npz"


def calibration_file(features: Features) -> Path:
    return WEIGHTS / f"{features}-calibration.npz"


@dataclass(frozen=True)
class Likeness:
    """Thresholds for comparing faces with no gallery: on the dot product of two signatures..."""

    same_photo: float = 0.965
    """A photo saved again gives more; the next frame of a video gives less."""
    same_moment: float = 0.85
    """A second snapshot this alike adds nothing."""
    same_sitting: float = 0.51
    """Frames of one video are this alike, and separate photos seldom are."""
    same_face: float = 0.42
    """One face, moments apart. Consecutive frames give 0.5 to 0.9, and two people on one camera
    seldom pass 0.4."""
    turned_face: float = 0.34
    """A name needs the face to be this like its clearest view, unless it earns the name again."""
    turning_face: float = 0.24
    """From one frame to the next, if the head around it did not jump. A quick turn gives 0.26."""
    other_face: float = 0.07
    """Less is someone else, however slowly the change came. One face that turns far gives 0.09."""
    other_person_score: float = -1.0
    """...and the log odds below which a face is plainly not a person. docs/accuracy.md gives what
    it lets in and keeps out."""


@dataclass(frozen=True, eq=False)
class Model:
    background: Background
    """Encodes faces."""
    features: Features
    calibration: Calibration
    signs_of_life: Array
    """The weights that `liveness.signs` reads."""
    likeness: Likeness = Likeness()

    @cached_property
    def version(self) -> int:
        """Changes whenever the background does, which makes stored codes stale."""
        return zlib.crc32(self.background.variances.tobytes())

    def distance(self, codes: Array) -> Array:
        """From face space, by these features. A typical face is at 1."""
        if self.features == "texture":
            return self.background.distance(codes)
        return codes[..., self.background.parts["classic"].stop - 1] / TYPICAL_PIXEL_ERROR

    def deciding_on(self, features: Features) -> Model:
        if features == self.features:
            return self
        return replace(
            self, features=features, calibration=Calibration.load(calibration_file(features))
        )


@cache
def shipped_model() -> Model:
    return Model(
        Background.load(BACKGROUND_FILE),
        "texture",
        Calibration.load(calibration_file("texture")),
        load_weights(LIVENESS_FILE)["weights"],
    )
