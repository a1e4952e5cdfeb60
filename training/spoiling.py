"""Copies of a training photo as poor light and cheap cameras would show it."""

from dataclasses import dataclass

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Pose
from live_recog.eigenfaces.frontal import head_depth


@dataclass(frozen=True)
class Camera:
    scale: float
    exposure: float
    noise: float
    """In grey levels."""
    jpeg_quality: int

    @classmethod
    def poor(cls, rng: np.random.Generator) -> Camera:
        """Small, dim, noisy or blocky, or several of those."""
        scale, exposure = np.exp(rng.uniform(np.log([0.45, 0.18]), 0)).tolist()
        return cls(scale, exposure, rng.uniform(0, 4), int(rng.integers(20, 95)))

    def shoot(self, grey: Array, rng: np.random.Generator) -> Array:
        small = cv2.resize(grey, None, fx=self.scale, fy=self.scale, interpolation=cv2.INTER_AREA)
        noisy = small * self.exposure + rng.normal(0, self.noise, small.shape)
        return _compressed(noisy.clip(0, 255).astype(np.uint8), self.jpeg_quality)


def spoil(grey: Array, pose: Pose, rng: np.random.Generator) -> Array:
    """Random side light, exposure, blur, noise and compression."""
    picture = grey.astype(np.float32) / 255
    if rng.random() < 0.6:
        picture *= side_light(grey.shape, pose, rng)
    if rng.random() < 0.2:
        picture = _backlit(picture, pose, rng)
    if rng.random() < 0.4:
        scale = min(rng.uniform(35, 90) / pose.width, 1.0)
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        picture = cv2.resize(small, grey.shape[::-1]).astype(np.float32)
    exposure = rng.choice([rng.uniform(0.15, 0.5), rng.uniform(0.7, 1.3), rng.uniform(1.3, 2.2)])
    picture = picture ** np.float32(np.exp(rng.normal(0, 0.25))) * np.float32(255 * exposure)
    picture += rng.standard_normal(grey.shape, np.float32) * np.float32(rng.uniform(0, 2.5))
    spoiled: Array = picture.clip(0, 255).astype(np.uint8)
    return _compressed(spoiled, int(rng.integers(40, 90))) if rng.random() < 0.4 else spoiled


def smear(grey: Array, pose: Pose, rng: np.random.Generator) -> Array:
    """As movement, poor focus or distance would blur it."""
    kind = rng.integers(3)
    if kind == 0:
        reach = pose.width * rng.uniform(0.02, 0.1) * np.exp(1j * rng.uniform(0, np.pi))
        side = 2 * int(abs(reach)) + 3
        path = np.linspace(-reach, reach, 4 * side) + side // 2 * (1 + 1j)
        kernel = np.zeros((side, side), np.float32)
        np.add.at(kernel, (path.imag.round().astype(int), path.real.round().astype(int)), 1)
        return cv2.filter2D(grey, -1, kernel / kernel.sum())
    if kind == 1:
        return cv2.GaussianBlur(grey, (0, 0), pose.width * rng.uniform(0.008, 0.03))
    camera = Camera(min(rng.uniform(24, 48) / pose.width, 1), 1, rng.uniform(0, 3), 90)
    return cv2.resize(camera.shoot(grey, rng), grey.shape[::-1])


def _compressed(grey: Array, quality: int) -> Array:
    packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))


def _face_coordinates(shape: tuple[int, ...], pose: Pose) -> tuple[Array, Array]:
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    points = ((columns + 1j * rows - pose.centre) / pose.axis).astype(np.complex64)
    return points.real, points.imag


def side_light(shape: tuple[int, ...], pose: Pose, rng: np.random.Generator) -> Array:
    """Lambertian shading of a rough head."""
    depth = head_depth(*_face_coordinates(shape, pose))
    slope_y, slope_x = np.gradient(depth * np.float32(pose.width))
    light_x, light_y = rng.normal(0, 1, 2) * [1.0, 0.7] * rng.choice([0.8, 2.0, 4.0])
    facing = (1 - slope_x * light_x - slope_y * light_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    ambient = np.exp(rng.uniform(-3.5, 0))
    return np.asarray((facing.clip(0, 1.6) + ambient) / (1 + ambient), np.float32)


def _backlit(picture: Array, pose: Pose, rng: np.random.Generator) -> Array:
    """A dim, hazy head against a white window."""
    x, y = _face_coordinates(picture.shape, pose)
    reach = ((x - rng.normal(0, 0.03)) / rng.uniform(0.44, 0.54)) ** 2 + ((y + 0.05) / 0.72) ** 2
    behind = ((reach - 1) * 8).clip(0, 1) * (np.abs(x) > 0.3)
    head = picture * rng.uniform(0.15, 0.4) + rng.uniform(0.02, 0.15)
    return np.asarray(head * (1 - behind) + behind * rng.uniform(0.6, 1.5), np.float32)


def frame_tightly(grey: Array, pose: Pose, rng: np.random.Generator) -> Array:
    """As a picture that was cut close around the face is read: with its edges drawn out."""
    reach = pose.width * rng.uniform([0.34, 0.34, 0.32, 0.42], [0.55, 0.55, 0.7, 0.7])
    x, y = pose.centre.real, pose.centre.imag
    columns = np.arange(grey.shape[1]).clip(int(x - reach[0]), int(x + reach[1]))
    rows = np.arange(grey.shape[0]).clip(int(y - reach[2]), int(y + reach[3]))
    return np.asarray(grey.take(rows, 0, mode="clip").take(columns, 1, mode="clip"))
