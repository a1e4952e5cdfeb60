"""Face or not: the aligner's fit must make up for the distance from face space."""

FAR_DISTANCE = 1.21
"""In multiples of the typical face's distance. About 98% of real faces are nearer."""

# Past that, the fit that each further step needs. Drawn between real faces and false alarms such
# as collars and printed skulls, which the aligner alone accepts.
_FIT_PER_DISTANCE = 120.0


def is_face(fit: float, distance: float, vouched: bool = False) -> bool:
    """`vouched` is for pictures that the user calls faces: a tight crop is far from face space."""
    return fit > (0.0 if vouched else _FIT_PER_DISTANCE * max(distance - FAR_DISTANCE, 0.0))
