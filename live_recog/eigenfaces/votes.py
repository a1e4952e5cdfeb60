"""Which parts of a face spoke for a name, and which against.

A template's score is a sum over the face, and so is the classic likeness. So each splits exactly
into one vote for each place. A vote is positive where the face is more like the person than faces
in general are. Votes are held as a (CELLS, CELLS) map, `SPAN` face widths across.
"""

from collections.abc import Mapping

import numpy as np

from cascades.arrays import Array
from cascades.face import CROP_PX
from live_recog.eigenfaces.background import Background, visible_channels
from live_recog.eigenfaces.cover import CELLS, SPAN, entry_cells, find_cover
from live_recog.eigenfaces.cues import CLOSENESS
from live_recog.eigenfaces.features import COARSE, FINE

# Left, top, right and bottom on the picture's left half, in face widths from the centre. A place
# belongs to the first part that holds it.
_PARTS = {
    "eyes": (-0.4, -0.2, 0, 0),
    "brows": (-0.4, -0.4, 0, -0.2),
    "nose": (-0.1, 0, 0, 0.2),
    "mouth": (-0.2, 0.2, 0, 0.4),
    "cheeks": (-0.4, 0, 0, 0.4),
    "chin": (-0.4, 0.4, 0, 0.6),
    "outline": (-0.6, -0.6, 0, 0.6),
}


def texture_votes(background: Background, texture: Array, template: Mapping[str, Array]) -> Array:
    """Texture adds a face's two sides together, so they get equal votes."""
    centred = texture[None] - background.texture_mean
    channels = visible_channels(centred, find_cover(background.cover_finder, centred))
    half = np.zeros(CELLS**2 // 2)
    for name, (kept, visible) in channels.items():
        votes = background.projections[name].shares(kept[0], visible[0], template[name])
        if name == "asymmetry":  # its sign only says whether the picture is mirrored
            votes *= np.sign(votes.sum())
        cells = entry_cells()[COARSE if name == "coarse" else FINE]
        half += CLOSENESS[name] * np.bincount(cells, votes, len(half))
    left = half.reshape(CELLS, -1) / 2
    return np.hstack([left, left[:, ::-1]])


def pixel_votes(shares: Array) -> Array:
    """From one vote for each pixel of a crop."""
    cells = (((np.arange(CROP_PX) + 0.5) / CROP_PX - 0.5) / SPAN * CELLS + CELLS / 2).astype(int)
    places = (cells[:, None] * CELLS + cells).ravel()
    return np.bincount(places, shares, CELLS**2).reshape(CELLS, CELLS)


def by_part(votes: Array) -> dict[str, float]:
    """The sum of the votes in each part of the face, highest first."""
    y, x = (np.indices(votes.shape) + 0.5) / CELLS * SPAN - SPAN / 2
    sums, free = {}, np.ones(votes.shape, bool)
    for name, (left, top, right, bottom) in _PARTS.items():
        inside = free & (left < -abs(x)) & (-abs(x) < right) & (top < y) & (y < bottom)
        sums[name], free = float(votes[inside].sum()), free & ~inside
    return dict(sorted(sums.items(), key=lambda part: -part[1]))
