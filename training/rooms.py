"""Simulated rooms: one light, backdrop and camera that everyone photographed there shares.

What a room adds to every face makes strangers in it look alike. Real sets show only a few rooms,
so training photos are put into hundreds of random ones.
"""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from cascades.aligner import shipped_aligner
from cascades.arrays import Array
from cascades.face import PORTRAIT_SPAN, Portrait
from cascades.pose import Pose, cut
from live_recog.eigenfaces.frontal import head_depth
from training.covers import cover
from training.spoiling import Camera
from training.teacher import Example
from training.turning import turn

_PLATE_PX = 216  # larger than a portrait, so that warping costs it no detail
_PLATE_POSE = Pose((_PLATE_PX - 1) / 2 * (1 + 1j), _PLATE_PX / PORTRAIT_SPAN)
_MAP_PX = 72  # light and warps are smooth, so they are worked out small


@dataclass(frozen=True, eq=False)
class Room:
    lamp: complex
    """The main light's direction: across and down, for each unit towards the face."""
    ambient: float
    """The light that reaches everywhere, as a multiple of the lamp's."""
    shadows: Array
    """Gains from shadows that stay put, such as a blind's."""
    overlay: Array
    """The backdrop."""
    opacity: Array
    worn: int | None
    """Which cover everyone wears, such as a mask, if any."""
    mounting: tuple[int, bool] | None
    """For a camera far to one side, above or below: its angle in degrees, and whether sideways."""
    view: complex
    """The camera's angle to the side and from above, in radians."""
    exposure: float
    """The face's mean brightness, where 1 is white."""
    gamma: float
    haze: float
    kernel: Array
    """The lens's blur, or the camera's sharpening."""
    camera: Camera
    framed: bool
    """Whether its pictures are cut tight around the face, as `--cropped` ones are."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> Room:
        """Each fault is in a minority of rooms, so some rooms have none and some have several."""

        def sometimes(share: float, low: float, high: float, otherwise: float) -> float:
            return float(rng.uniform(low, high)) if rng.random() < share else otherwise

        face_px = sometimes(0.35, 28, 70, rng.uniform(80, 120))
        camera = Camera(
            face_px / _PLATE_POSE.width,
            1.0,
            sometimes(0.25, 2, 6, rng.uniform(0, 1.5)),
            round(sometimes(0.25, 20, 60, rng.uniform(75, 98))),
        )
        return cls(
            complex(rng.normal(0, 1), rng.normal(-0.2, 0.7)) * rng.choice([0.4, 1.0, 2.0]),
            float(np.exp(rng.uniform(-3, 1.5))),
            1 - sometimes(0.15, 0.2, 0.6, 0) * _blotches(rng),
            *_backdrop(rng),
            int(rng.integers(2**31)) if rng.random() < 0.22 else None,
            (int(rng.integers(-45, 46)) or 1, rng.random() < 0.6) if rng.random() < 0.1 else None,
            complex(*rng.normal(0, [0.07, 0.12])),
            float(
                rng.choice(
                    [rng.uniform(0.1, 0.3), rng.uniform(0.3, 0.65), rng.uniform(0.7, 1.15)],
                    p=[0.25, 0.5, 0.25],
                )
            ),
            float(np.exp(rng.normal(0, 0.25))),
            sometimes(0.3, 0.05, 0.5, 0),
            _kernel(sometimes(0.2, 1, 3, 0), rng),
            camera,
            rng.random() < 0.08,
        )

    def relit(self, rng: np.random.Generator) -> Room:
        """The same place and camera at another time of day."""
        other = Room.random(rng)
        return replace(
            self,
            lamp=other.lamp,
            ambient=other.ambient,
            shadows=other.shadows,
            exposure=other.exposure,
        )

    def sitting(self, example: Example, count: int, rng: np.random.Generator) -> list[Portrait]:
        """One person's visit: some photos, with the small movements of a living face."""
        grey, landmarks = example.grey, example.landmarks
        if self.worn is not None:
            grey = cover(grey, Pose.of(landmarks), rng, self.worn)[0]
        if self.mounting:
            grey, landmarks = turn(grey, landmarks, *self.mounting)
        plate = cut(grey, Pose.of(landmarks), _PLATE_PX, PORTRAIT_SPAN)
        lamp = self.lamp + complex(*rng.normal(0, 0.08, 2)) * (1 + abs(self.lamp))
        light = _enlarged((_shading(lamp, rng) + self.ambient) * self.shadows)
        exposure, liveliness = self.exposure * np.exp(rng.normal(0, 0.12)), rng.uniform(0.3, 1.6)
        portraits = []
        for _ in range(count):
            lit = (plate + np.float32(4)) * light
            lit *= exposure / cv2.mean(lit[70:160, 70:146])[0]
            lit += (self.overlay - lit) * self.opacity
            moved = _moved(lit, self.view, liveliness, rng)
            if self.framed:
                moved = cv2.copyMakeBorder(
                    moved[62:-50, 62:-62], 62, 50, 62, 62, cv2.BORDER_REPLICATE
                )
            toned = cv2.pow(cv2.filter2D(moved, -1, self.kernel).clip(0, 1), self.gamma)
            grey = self.camera.shoot(255 * (toned + (0.6 - toned) * self.haze), rng)
            scale = self.camera.scale
            start = Pose(_PLATE_POSE.centre * scale, _PLATE_POSE.axis * scale)
            portraits.append(
                Portrait.take(grey, shipped_aligner().align(grey, start, first_stage=1)[0])
            )
        return portraits


@cache
def _grid() -> tuple[Array, Array]:
    """Each map pixel's x and y, in face widths from the face's centre."""
    steps = np.linspace(-PORTRAIT_SPAN / 2, PORTRAIT_SPAN / 2, _MAP_PX, dtype=np.float32)
    x, y = np.meshgrid(steps, steps)
    return x, y


@cache
def _depth() -> Array:
    return head_depth(*_grid())


def _enlarged(small: Array) -> Array:
    return cv2.resize(small.astype(np.float32), (_PLATE_PX, _PLATE_PX))


def _smooth_noise(cells: tuple[int, int], rng: np.random.Generator) -> Array:
    noise = rng.standard_normal(cells, np.float32)
    return cv2.resize(noise, (_MAP_PX, _MAP_PX), interpolation=cv2.INTER_CUBIC)


def _blotches(rng: np.random.Generator) -> Array:
    """0 to 1, in patches or stripes with soft or hard edges."""
    down, across = rng.integers(2, 14, 2).tolist()
    return np.asarray((_smooth_noise((down, across), rng) * rng.uniform(1, 6)).clip(0, 1))


def _shading(lamp: complex, rng: np.random.Generator) -> Array:
    """Lambertian shading of a rough head, with the shadows that its nose and brows cast."""
    depth = (_depth() + 0.008 * _smooth_noise((8, 8), rng)) * (_MAP_PX / PORTRAIT_SPAN)
    slope_y, slope_x = np.gradient(depth)
    facing = (1 - slope_x * lamp.real - slope_y * lamp.imag) / np.sqrt(1 + slope_x**2 + slope_y**2)
    blocked = np.zeros_like(depth)
    for distance_px in range(1, 14, 2):
        step = lamp / abs(lamp) * distance_px
        shift = np.array([[1, 0, -step.real], [0, 1, -step.imag]])
        ahead = cv2.warpAffine(depth, shift, depth.shape)
        blocked = np.maximum(blocked, ahead - depth - distance_px / abs(lamp))
    return np.asarray(facing.clip(0) / abs(complex(1, abs(lamp))) * (1 - blocked.clip(0, 1)))


def _backdrop(rng: np.random.Generator) -> tuple[Array, Array]:
    """A plate's grey levels, and how far each replaces the photo's own."""
    x, y = _grid()
    wall = rng.uniform(0.05, 1.2) + rng.uniform(0, 0.5) * (_blotches(rng) - 0.5)
    reach = rng.uniform(0.55, 0.9)  # how much around the head stays the photo's own
    outside = ((np.hypot(x, (y + 0.08) / 1.4) / reach - 1) * 8).clip(0, 1) * (y < 0.7)
    return _enlarged(wall), _enlarged(outside)


def _kernel(blur_px: float, rng: np.random.Generator) -> Array:
    """A blur that is longer one way than the other or, with none, some sharpening."""
    if blur_px:
        down, across = (cv2.getGaussianKernel(11, blur_px * rng.uniform(0.4, 1)) for _ in "yx")
        return np.asarray(down @ across.T, np.float32)
    soft, strength = cv2.getGaussianKernel(5, 1.2), rng.uniform(0, 1.5)
    kernel = -strength * soft @ soft.T
    kernel[2, 2] += 1 + strength
    return np.asarray(kernel, np.float32)


def _moved(plate: Array, view: complex, liveliness: float, rng: np.random.Generator) -> Array:
    """The head turned a little, its features shifted as by talking, and the picture off centre."""
    angle = view + complex(*rng.normal(0, 0.07 * liveliness, 2))
    lean = complex(*rng.normal(0, 0.02, 2))
    x, y = _grid()
    shift = (_depth() - 0.5) * angle + (x + 1j * y) * lean + complex(*rng.normal(0, 0.01, 2))
    across, down = [
        _enlarged((part + 0.009 * liveliness * _smooth_noise((9, 9), rng)) * _PLATE_POSE.width)
        + own
        for part, own in zip((shift.real, shift.imag), _plate_pixels(), strict=True)
    ]
    return cv2.remap(plate, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def _plate_pixels() -> Array:
    return np.indices((_PLATE_PX, _PLATE_PX), np.float32)[::-1]
