"""Face or not: the aligner's fit must make up for the distance from face space."""

from cascades.finder import FACE_FIT, SURE_FIT

FAR_DISTANCE = 1.4
"""In multiples of the typical face's distance. Covered and turned faces are seldom further."""

TYPICAL_PIXEL_ERROR = 0.23
"""What eigenfaces miss of a typical crop, as a share of its contrast: the classic distance."""

# Past that, the fit that each further step needs. Drawings and wall sockets, which the aligner
# alone may accept, lie at 1.5 or more.
_FIT_PER_DISTANCE = 100.0


def is_face(fit: float, distance: float, vouched: bool = False) -> bool:
    """`vouched` is for what the user or a sure detector calls a face, however far out it lies."""
    needed = FACE_FIT + _FIT_PER_DISTANCE * max(distance - FAR_DISTANCE, 0)
    return fit > (0 if vouched else min(needed, SURE_FIT))
