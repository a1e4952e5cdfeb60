"""Whether two photos show one person, with no gallery."""

from dataclasses import dataclass
from statistics import mean

from cascades.errors import LiveRecogError
from enroll.intake import Photo, photo_in_grey, photo_name
from enroll.quality import several_of_similar_size
from live_recog.eigenfaces.calibration import confidence
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.decision import decide
from live_recog.recognition.model import shipped_model
from live_recog.recognition.recogniser import DEFAULT_STRICTNESS, Recogniser, checked_strictness


@dataclass(frozen=True)
class Comparison:
    same: bool
    score: float
    """The log odds that they are one person."""
    confidence: float


def compare(
    one: Photo, other: Photo, cropped: bool = False, *, strictness: float = DEFAULT_STRICTNESS
) -> Comparison:
    """Each face is scored as if the other were enrolled alone, so their order does not matter."""
    model = shipped_model()
    threshold, analyser = (
        model.calibration.threshold(checked_strictness(strictness)),
        FaceAnalyser(model),
    )
    codes = []
    for photo in (one, other):
        found, name = analyser.real_faces(photo_in_grey(photo), cropped), photo_name(photo)
        if not found:
            raise LiveRecogError(f"No face was found in {name}. Use a photo taken from the front.")
        if several_of_similar_size([face for face, _ in found]):
            raise LiveRecogError(f"There are several faces in {name}. Cut it down to one.")
        codes.append(found[0][1][None])
    score = mean(Recogniser.of_one(model, a).decide(b)[0].score for a, b in (codes, codes[::-1]))
    return Comparison(bool(decide("the other", score, threshold).name), score, confidence(score))
