"""Who a face is. The window, the kiosk, `identify` and `evaluate` all decide here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.quality import SAME_FACE
from live_recog.eigenfaces.background import shipped_background
from live_recog.eigenfaces.scoring import (
    PARTS,
    Features,
    compare,
    guarded,
    shipped_calibration,
    wariness,
)
from live_recog.eigenfaces.templates import Templates, fit_templates
from live_recog.results import Label, Look, Sighting

DEFAULT_STRICTNESS = 1.0
STRICTNESS_RANGE = (0.01, 20.0)

_REJECTED_SCORE = -10.0


@dataclass(frozen=True)
class Match:
    closest: str
    score: float


@dataclass(frozen=True, eq=False)
class Veto:
    """A correction, "not this person".

    It holds for faces that match `signature`, or are more like it than like the person.
    """

    id: int
    person: int
    signature: Array


@dataclass(frozen=True, eq=False)
class Recogniser:
    """A fitted gallery. It never changes: a new one takes its place."""

    names: tuple[str, ...]
    templates: Templates
    features: Features = "texture"
    strictness: float = DEFAULT_STRICTNESS
    """The percentage of strangers that may be given a name."""
    vetoes: Sequence[Veto] = field(default=())

    @classmethod
    def fit(
        cls,
        names: Sequence[str],
        counts: Sequence[int],
        codes: Array,
        features: Features = "texture",
        strictness: float = DEFAULT_STRICTNESS,
        vetoes: Sequence[Veto] = (),
    ) -> "Recogniser":
        """`codes` is grouped by person: `counts[i]` rows belong to `names[i]`."""
        templates = fit_templates(
            codes, np.array(counts, int), shipped_background(), PARTS[features]
        )
        return cls(tuple(names), templates, features, checked_strictness(strictness), vetoes)

    @cached_property
    def threshold(self) -> float:
        return shipped_calibration(self.features).threshold(self.strictness)

    @cached_property
    def _wariness(self) -> Array:
        return wariness(self.templates, shipped_background())

    def match(self, codes: Array) -> list[Match | None]:
        """The closest person to each of (n, code_size) codes, or None if nobody is enrolled."""
        return [ranking[0] if ranking else None for ranking in self.rank(codes, 1)]

    def rank(self, codes: Array, most: int) -> list[list[Match]]:
        """For each code, its closest few people."""
        if not self.names:
            return [[] for _ in codes]
        candidates, cues = compare(codes, self.templates, shipped_background())
        candidates = candidates[:, :most]
        cues = guarded(cues[:, :most], candidates, self.templates, shipped_background())
        weights, rankings = np.array(shipped_calibration(self.features).weights), []
        for code, people, cue in zip(codes, candidates, cues, strict=True):
            scores = cue @ weights - self._wariness[people]
            for veto in self.vetoes:
                if veto.person in people and self.holds(veto, code):
                    scores[people == veto.person] = np.minimum(
                        scores[people == veto.person], _REJECTED_SCORE
                    )
            rankings.append(
                [
                    Match(self.names[p], round(float(s), 3))
                    for p, s in zip(people, scores, strict=True)
                ]
            )
        return rankings

    def holds(self, veto: Veto, code: Array) -> bool:
        signature = shipped_background().signature
        person = self.templates.means[veto.person].astype(np.float32)
        return bool(
            signature(code) @ veto.signature > min(signature(code) @ signature(person), SAME_FACE)
        )

    def label(self, looks: Sequence[Look]) -> list[Sighting]:
        """The verdicts on faces in a still picture."""
        matches = self.match(np.array([look.code for look in looks])) if looks else []
        sightings = []
        for look, match in zip(looks, matches, strict=True):
            box, own = look.face.box, (look.face.portrait,)
            if not look.is_face:
                sightings.append(Sighting(box, Label.NOT_FACE, look=look))
            elif match is None:
                sightings.append(Sighting(box, Label.UNKNOWN, look=look, snapshots=own))
            else:
                label = Label.KNOWN if match.score > self.threshold else Label.UNKNOWN
                sightings.append(Sighting(box, label, match.closest, match.score, None, look, own))
        return sightings


def checked_strictness(percent: float) -> float:
    low, high = STRICTNESS_RANGE
    if not low <= percent <= high:
        raise LiveRecogError(
            f"Strictness is the percentage of strangers let through. Use {low:g} to {high:g}."
        )
    return percent
