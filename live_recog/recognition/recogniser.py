"""Who a face is. The window, the kiosk, `identify`, `evaluate` and the report all ask here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import SIDE_ON, Portrait
from enroll.people import Person
from live_recog.eigenfaces.classic import NearestSnapshot, fit_classic
from live_recog.eigenfaces.cues import RUNNER_UP, Comparer
from live_recog.eigenfaces.features import pixels, texture
from live_recog.eigenfaces.templates import Templates, fit_templates
from live_recog.eigenfaces.votes import pixel_votes, texture_votes
from live_recog.recognition.decision import Decision, Reason, decide, name_holders
from live_recog.recognition.model import Model
from live_recog.results import Observation, Sighting

DEFAULT_STRICTNESS = 1.0
STRICTNESS_RANGE = (0.01, 20.0)

_RULED_OUT_SCORE = -10.0
_BLURRED_BELOW = 0.35  # of clarity. Above 0.4, 95% of members' blurred photos are named


@dataclass(frozen=True, eq=False)
class Rejection:
    """A correction: the face with this signature is not the person with this name.

    It covers every face that is more like that face than like the person.
    """

    id: int
    name: str
    signature: Array


@dataclass(frozen=True, eq=False)
class Recogniser:
    """A fitted gallery. It never changes: a new one takes its place."""

    model: Model
    names: tuple[str, ...]
    templates: Templates
    strictness: float
    """The percentage of strangers that may be given a name."""
    rejections: Sequence[Rejection]
    classic: NearestSnapshot | None = None
    """It decides in place of the templates, if the features are pixels."""
    people: Mapping[str, Person] = field(default_factory=dict)
    """By name, if it was fitted on a gallery. Those with no snapshot are here too."""

    @classmethod
    def fit(
        cls,
        model: Model,
        names: Sequence[str],
        counts: Sequence[int],
        codes: Array,
        strictness: float = DEFAULT_STRICTNESS,
        rejections: Sequence[Rejection] = (),
    ) -> Recogniser:
        """`codes` is grouped by person: `counts[i]` rows belong to `names[i]`."""
        background, sizes = model.background, np.array(counts, int)
        classic = fit_classic([codes], sizes, background) if model.features == "pixels" else None
        templates = fit_templates(codes, sizes, background)
        return cls(
            model, tuple(names), templates, checked_strictness(strictness), rejections, classic
        )

    @classmethod
    def of_one(cls, model: Model, codes: Array) -> Recogniser:
        """To ask whether other faces show the person in these."""
        return cls.fit(model, ["this person"], [len(codes)], codes)

    @cached_property
    def threshold(self) -> float:
        return self.model.calibration.threshold(self.strictness)

    def decide(self, codes: Array, upheld: Collection[int] = ()) -> list[Decision]:
        """For each of (n, code_size) codes. Rejections whose ids are `upheld` cover them all."""
        return [ranking[0] if ranking else Decision() for ranking in self.rank(codes, 1, upheld)]

    def rank(self, codes: Array, most: int, upheld: Collection[int] = ()) -> list[list[Decision]]:
        """For each code, its closest few people."""
        if not self.names or not len(codes):
            return [[] for _ in codes]
        codes = codes.astype(np.float32, copy=False)
        ruled_out = np.zeros((len(codes), len(self.names)), bool)
        if self.rejections:
            covered = self._covered(codes)[0] | [no.id in upheld for no in self.rejections]
            for no, faces in zip(self.rejections, covered.T, strict=True):
                if no.name in self._rows:
                    ruled_out[faces, self._rows[no.name]] = True
        if self.classic:
            faces = codes[:, self.model.background.parts["classic"]]
            found = self.classic.compare(faces, most, ruled_out)
        else:
            found = self._comparer.compare(codes, most, ruled_out)
        # The closest person is scored once more, as if nobody else were close.
        cues = np.concatenate([found.cues, found.cues[:, :1]], axis=1)
        cues[:, -1, RUNNER_UP] = found.no_runner_up
        scores = self.model.calibration.scores(cues).astype(float).round(3)
        has_rival = found.cues[:, 0, RUNNER_UP] > found.no_runner_up
        obstacles = self._obstacles(codes, has_rival & (scores[:, -1] > self.threshold))
        side_on = self.model.background.turnedness(codes)[:, None] > SIDE_ON
        scores = np.where(side_on, np.minimum(scores, _RULED_OUT_SCORE), scores)[:, :-1]
        return [
            [
                Decision(
                    self.names[person],
                    min(score, _RULED_OUT_SCORE),
                    Reason.RULED_OUT,
                    needed=self.threshold,
                )
                if out[person]
                else decide(self.names[person], score, self.threshold, obstacle)
                for person, score in zip(people, own, strict=True)
            ]
            for people, own, out, obstacle in zip(
                found.people, scores.tolist(), ruled_out, obstacles, strict=True
            )
        ]

    def _obstacles(self, codes: Array, two_close: Array) -> list[Reason]:
        """For each face, the reason to give if its score is too low."""
        background = self.model.background
        causes = {
            Reason.TURNED: background.turnedness(codes) > 1,
            Reason.COVERED: background.hindrance(codes) > 1,
            Reason.BLURRED: background.trait(codes, "clarity") < _BLURRED_BELOW,
            Reason.TWO_CLOSE: two_close,
        }
        return [
            next((reason for reason, holds in causes.items() if holds[face]), Reason.LOW_SCORE)
            for face in range(len(codes))
        ]

    def votes(self, portrait: Portrait, name: str) -> Array:
        """The map of how each place on a face counted towards one enrolled person."""
        person = self._rows[name]
        if self.classic:
            return pixel_votes(self.classic.votes(pixels(portrait.crop()), person))
        template = {part: weights[person] for part, weights in self.templates.weights.items()}
        return texture_votes(self.model.background, texture(portrait), template)

    def rejections_of(self, codes: Array) -> list[Rejection]:
        """Those that were surely made of the very face that one of these codes shows."""
        if not self.rejections:
            return []
        covered, likeness = self._covered(codes)
        sure = covered & (likeness > self.model.likeness.same_face)
        return [self.rejections[column] for column in np.flatnonzero(sure.any(axis=0)).tolist()]

    def label(self, observations: Sequence[Observation]) -> list[Sighting]:
        """The verdicts on the faces in one still picture."""
        real = [observation for observation in observations if observation.is_face]
        decisions = self.decide(np.array([observation.code for observation in real]))
        holders = name_holders(decisions).values()
        shown = {
            seen: decision.outscored() if decision.name and n not in holders else decision
            for n, (seen, decision) in enumerate(zip(real, decisions, strict=True))
        }
        return [Sighting.of(seen, shown.get(seen)) for seen in observations]

    def _covered(self, codes: Array) -> tuple[Array, Array]:
        """(n, rejections): whether each covers each face, and how alike the two faces are."""
        signatures = self.model.background.signature(codes)
        rejected, people = self._rejected_faces_and_people
        likeness = signatures @ rejected.T
        return likeness > signatures @ people.T, likeness

    @cached_property
    def _rejected_faces_and_people(self) -> tuple[Array, Array]:
        """Signatures. A person's is zero if all of their snapshots are set aside."""
        rejected = np.array([no.signature for no in self.rejections])
        people = np.zeros_like(rejected)
        for row, no in enumerate(self.rejections):
            if no.name in self._rows:
                mean = self.templates.means[self._rows[no.name]]
                people[row] = self.model.background.signature(mean)
        return rejected, people

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def _comparer(self) -> Comparer:
        return Comparer(self.templates, self.model.background)


def checked_strictness(percent: float) -> float:
    low, high = STRICTNESS_RANGE
    if not low <= percent <= high:
        raise LiveRecogError(
            f"Strictness is the percentage of strangers let through. Use {low:g} to {high:g}."
        )
    return percent
