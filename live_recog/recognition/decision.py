"""The one decision: whether a score earns a name, and if not, why not."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum


class Reason(StrEnum):
    MATCH = "match"
    LOW_SCORE = "low_score"
    TURNED = "turned"
    """The score is low, and the head is turned or tipped. Side on, no score is enough."""
    COVERED = "covered"
    """The score is low, and part of the face is covered."""
    BLURRED = "blurred"
    """The score is low, and the picture has lost much of the face's detail."""
    TWO_CLOSE = "two_close"
    """The face would be named, if it were not also like a second person."""
    RULED_OUT = "ruled_out"
    """A correction said that this face is not the closest person."""
    NAME_IN_USE = "name_in_use"
    """Another face beside it is a better match for that name."""
    NOBODY_ENROLLED = "nobody_enrolled"


@dataclass(frozen=True)
class Decision:
    closest: str | None = None
    score: float = float("-inf")
    """The log odds that `closest` is right."""
    reason: Reason = Reason.NOBODY_ENROLLED
    otherwise: Reason = field(default=Reason.LOW_SCORE, repr=False, compare=False)
    """The reason to give if the score is too low."""
    needed: float = field(default=float("inf"), repr=False, compare=False)
    """The threshold that the score was held to."""

    @property
    def name(self) -> str | None:
        return self.closest if self.reason is Reason.MATCH else None

    def at(self, threshold: float) -> Decision:
        """The same face, held to another threshold."""
        if self.closest is None or self.reason is Reason.RULED_OUT:
            return self
        return decide(self.closest, self.score, threshold, self.otherwise)

    def outscored(self) -> Decision:
        return replace(self, reason=Reason.NAME_IN_USE)


def decide(
    closest: str, score: float, threshold: float, otherwise: Reason = Reason.LOW_SCORE
) -> Decision:
    reason = Reason.MATCH if score > threshold else otherwise
    return Decision(closest, score, reason, otherwise, threshold)


def name_holders(
    decisions: Sequence[Decision], head_starts: Sequence[float] = ()
) -> dict[str, int]:
    """For each name among faces that are in view together, the one face that gets it.

    `head_starts` are added to the scores, if given.
    """
    starts = head_starts or [0.0] * len(decisions)
    best_last = sorted(range(len(decisions)), key=lambda n: (decisions[n].score + starts[n], -n))
    return {name: n for n in best_last if (name := decisions[n].name)}
