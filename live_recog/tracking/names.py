"""Which track shows which name: one face a name, and none that a correction has taken back."""

import math
from collections.abc import Sequence

from live_recog.recognition.decision import name_holders
from live_recog.recognition.recogniser import Recogniser
from live_recog.tracking.evidence import HOLD, Evidence
from live_recog.tracking.track import Track

_REMEMBERED = 64  # tracks that have shown a name


class Names:
    def __init__(self) -> None:
        self.withdrawn: frozenset[tuple[int, str]] = frozenset()
        """(track, name) for recent tracks whose name a correction has shown to be wrong."""
        self._shown: dict[tuple[int, str], Evidence] = {}
        self._recogniser: Recogniser | None = None

    def update(self, tracks: Sequence[Track], recogniser: Recogniser, time_s: float) -> None:
        """Sets each track's `decision`."""
        refitted, self._recogniser = recogniser is not self._recogniser, recogniser
        for track in tracks:
            if refitted or track.observed_at_s == time_s:
                track.evidence.decide(recogniser)
        self._share_out(tracks)
        if refitted:
            for evidence in self._shown.values():
                evidence.note_rejections(recogniser)
            self.withdrawn = frozenset(
                (number, name)
                for (number, name), evidence in self._shown.items()
                if name in evidence.rejections.values()
            )

    def _share_out(self, tracks: Sequence[Track]) -> None:
        claims = [track.evidence.decision for track in tracks]
        # Someone's photo on the wall is often the better match, and must not take their name.
        head_starts = [
            -math.inf if track.live is False else HOLD * bool(track.decision.name)
            for track in tracks
        ]
        holders = name_holders(claims, head_starts)
        contested = {claim.name for n, claim in enumerate(claims) if n not in holders.values()}
        for n, (track, claim) in enumerate(zip(tracks, claims, strict=True)):
            track.decision = claim
            if claim.name is None:
                continue
            if holders[claim.name] != n:
                track.outscored[claim.name] = claims[holders[claim.name]].score
                track.decision = claim.outscored()
            # A far better match was seen beside this face, so it is not them once that one leaves.
            elif claim.name not in contested and claim.score + HOLD < track.outscored.get(
                claim.name, claim.score
            ):
                track.decision = claim.outscored()
            else:
                track.outscored.pop(claim.name, None)
                self._shown[track.number, claim.name] = track.evidence
        for key in list(self._shown)[:-_REMEMBERED]:
            del self._shown[key]
