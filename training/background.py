"""Fits the background: the eigenspaces of faces in general."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from cascades.aligner import Aligner, shipped_aligner
from cascades.arrays import Array
from cascades.face import Portrait
from cascades.pose import Pose, cut
from cascades.regressor import Regressor
from live_recog.eigenfaces.background import CHANNELS, Background, visible_channels
from live_recog.eigenfaces.basis import fit_basis, unit
from live_recog.eigenfaces.cover import CELLS, SPAN, as_halves, find_cover
from live_recog.eigenfaces.features import ASYMMETRY, COARSE, PATCHES, pixels, sides, texture
from live_recog.eigenfaces.projection import Projection, patch_coefficients
from training.clarity import fit_clarity, texture_pair
from training.covers import cover
from training.networks import fit_network
from training.rooms import Room
from training.spoiling import frame_tightly, smear, spoil
from training.teacher import Example
from training.turning import turn
from training.workers import seeded_map

# (of a patch, of the whole). More keep helping, slowly, and each costs time on every face.
_RANKS = {"fine": (88, 1300), "coarse": (104, 1550), "asymmetry": (64, 800)}
_FACE_SPACE_RANK = 200
_PIXEL_RANK = 150
_ROOM_RANK = 100
# What is done to each copy of a photo, and how much it counts. The first is the photo itself.
_COPIES = {"plain": 4.0, "spoiled": 1.5, "covered": 1.0, "smeared": 1.3, "turned": 1.0}
COPIES = len(_COPIES)
_COVER_UNITS, _COVER_EPOCHS = 48, 7
_COVERED_FROM = 0.3  # of a cell's area, since a cover's edge spoils the texture beside it
_CHUNK_ROWS = 4096
_MAX_PHOTOS_A_PERSON = 30  # so that a few celebrities do not set the average
_MIN_FIT = 15.0
_SHRINKAGE = 0.2  # of the mean variance within a person; chosen on people held out


def usable(examples: list[Example], aligner: Aligner) -> list[Example]:
    """Those of a known person that the aligner fits well."""
    kept = []
    taken: Counter[str] = Counter()
    for example in examples:
        if example.person is None or taken[example.person] >= _MAX_PHOTOS_A_PERSON:
            continue
        if aligner.align(example.grey, Pose.of(example.landmarks), first_stage=1)[1] >= _MIN_FIT:
            taken[example.person] += 1
            kept.append(example)
    return kept


@dataclass(frozen=True, eq=False)
class Measured:
    """`COPIES` rows for each photo, aligned as the product aligns them."""

    textures: Array
    pixel_rows: Array
    covers: Array
    """(n, 2, cells) true or false."""
    people: Array
    """(n,) person numbers."""


def measure_copies(examples: list[Example], seed: int) -> Measured:
    rows = seeded_map(_measure_copies, examples, seed)
    people = np.unique([str(example.person) for example in examples], return_inverse=True)[1]
    textures, crops, covers = (np.concatenate(part) for part in zip(*rows, strict=True))
    return Measured(textures, pixels(crops), covers, np.repeat(people, COPIES))


def _measure_copies(example: Example, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    portraits, covers = [], np.zeros((COPIES, 2, CELLS**2 // 2), bool)
    for row, kind in enumerate(_COPIES):
        grey, landmarks, pose = example.grey, example.landmarks, Pose.of(example.landmarks)
        if kind == "covered":
            grey, opacity = cover(grey, pose, rng)
        elif kind == "turned":
            degrees = int(rng.choice([-1, 1]) * rng.integers(8, 28))
            grey, landmarks = turn(grey, landmarks, degrees, bool(rng.random() < 0.6))
        if rng.random() < {"plain": 0, "spoiled": 1}.get(kind, 0.35):
            grey = spoil(grey, pose, rng)
        if kind == "spoiled" and rng.random() < 0.2:
            grey = frame_tightly(grey, pose, rng)
        if kind == "smeared" or (kind == "covered" and rng.random() < 0.25):
            grey = smear(grey, pose, rng)
        landmarks = shipped_aligner().align(grey, Pose.of(landmarks), first_stage=1)[0]
        portraits.append(Portrait.take(grey, landmarks))
        if kind == "covered":
            covers[row] = as_halves(cut(opacity, Pose.of(landmarks), CELLS, SPAN)) > _COVERED_FROM
    crops = np.array([each.crop() for each in portraits])
    return np.array(list(map(texture, portraits))), crops, covers


def _texture_in_a_room(example: Example, rng: np.random.Generator) -> Array:
    return texture(Room.random(rng).sitting(example, 1, rng)[0])[: ASYMMETRY.stop]


def fit_background(examples: list[Example], measured: Measured, seed: int) -> Background:
    textures, pixel_rows, people = measured.textures, measured.pixel_rows, measured.people
    in_rooms = np.array(seeded_map(_texture_in_a_room, examples, seed + 1))
    pairs = np.array(seeded_map(texture_pair, examples, seed + 2))
    mean = textures[~measured.covers.any(axis=(1, 2))].mean(axis=0)
    mean[ASYMMETRY.start :] = 0  # so that a mirror image only changes the sign
    face_space = fit_basis(
        textures[_rows_of(textures, "plain", "spoiled"), COARSE], _FACE_SPACE_RANK
    )
    finder = _fit_cover_finder(measured, mean)
    projections = _projections(textures, mean, finder, people)[0]
    directions = _room_directions(textures[:, : ASYMMETRY.stop], in_rooms)
    background = Background(
        mean,
        finder,
        projections,
        fit_clarity(pairs - mean, projections["fine"]),
        face_space,
        float(np.median(face_space.distance(textures[::COPIES, COARSE]))),
        fit_basis(pixel_rows[::COPIES], _PIXEL_RANK),
        directions,
        directions @ (textures[::COPIES].mean(axis=0) - mean)[: ASYMMETRY.stop],
        np.empty(0),
    )
    # Encoding reads the variances only for a part whose own variance is never used.
    codes = replace(background, variances=np.ones(background.code_size, np.float32)).encode_rows(
        textures[::4], pixel_rows[::4]
    )
    return replace(background, variances=np.mean(codes**2, axis=0))


def refitted_without(background: Background, measured: Measured, people: Array) -> Background:
    """The same, with projections that have never seen these people."""
    kept = ~np.isin(measured.people, people)
    textures, numbers = (
        measured.textures[kept],
        np.unique(measured.people[kept], return_inverse=True)[1],
    )
    projections, own = _projections(
        textures, background.texture_mean, background.cover_finder, numbers
    )
    variances = background.variances.copy()
    for name in CHANNELS:
        variances[background.parts[name]] = own[name]
    return replace(background, projections=projections, variances=variances)


def _rows_of(textures: Array, *kinds: str) -> Array:
    return np.flatnonzero(np.resize([kind in kinds for kind in _COPIES], len(textures)))


def _fit_cover_finder(measured: Measured, mean: Array) -> Regressor:
    """From every covered copy, and as many others."""
    textures = measured.textures
    others = _rows_of(textures, *_COPIES.keys() - {"covered"})[::3]
    rows = np.hstack([_rows_of(textures, "covered"), others])
    halves = sides(textures[rows] - mean).reshape(2 * len(rows), -1)
    covers = measured.covers[rows].reshape(len(halves), -1)
    return fit_network(halves, covers, _COVER_UNITS, _COVER_EPOCHS)


def _projections(
    textures: Array, mean: Array, finder: Regressor, people: Array
) -> tuple[dict[str, Projection], dict[str, Array]]:
    """For each channel, its projection and the variances of what that gives."""
    chunks = []
    for start in range(0, len(textures), _CHUNK_ROWS):
        centred = textures[start : start + _CHUNK_ROWS] - mean
        chunks.append(visible_channels(centred, find_cover(finder, centred)))
    projections, variances = {}, {}
    for name in CHANNELS:
        kept, visible = map(np.vstack, zip(*(chunk[name] for chunk in chunks), strict=True))
        projections[name] = _projection(kept, visible, people, name)
        variances[name] = np.mean(projections[name].project(kept[::4], visible[::4]) ** 2, axis=0)
    return projections, variances


def _room_directions(textures: Array, in_rooms: Array) -> Array:
    """Rows along which rooms move a face most, for how much faces differ there anyway."""
    originals = textures[::COPIES]
    copies = np.vstack([*(textures[copy::COPIES] for copy in (1, 3)), in_rooms])
    moves = copies - np.tile(originals, (len(copies) // len(originals), 1))
    faces = originals - originals.mean(axis=0)
    leading = fit_basis(np.vstack([moves[::7], faces[::3]]), 4 * _ROOM_RANK).components
    moves, faces = moves @ leading.T, faces @ leading.T
    vectors = linalg.eigh(moves.T @ moves / len(moves), faces.T @ faces / len(faces))[1]
    return np.asarray(vectors[:, ::-1][:, :_ROOM_RANK].T @ leading, np.float32)


def _projection(centred: Array, visible: Array, people: Array, channel: str) -> Projection:
    patch_rank, rank = _RANKS[channel]
    patches = []
    for patch in np.split(centred, PATCHES, axis=1):
        components = fit_basis(patch[::3], patch_rank).components
        patches.append(_whitening(patch @ components.T, people) @ components)
    coefficients = patch_coefficients(centred, visible, np.array(patches))
    mean = coefficients.mean(axis=0) * (channel != "asymmetry")
    whole = _whitening(coefficients - mean, people)[:rank]
    return Projection(np.array(patches), mean, whole)


def _whitening(centred: Array, people: Array) -> Array:
    """(d, d) rows along which one person's photos vary equally, and faces are uncorrelated.

    Those along which faces vary most come first.
    """
    rows = np.arange(len(people))
    shares = np.resize(list(_COPIES.values()), len(rows))
    membership = sparse.csr_matrix(
        (shares / np.bincount(people, shares)[people], (people, rows)), dtype=np.float32
    )
    # A person with one photo shows only the variation that spoiling added, so counts for less.
    weights = (np.sqrt(shares) * np.where(np.bincount(people)[people] > COPIES, 1.0, 0.5))[:, None]
    residuals = (centred - (membership @ centred)[people]) * weights.astype(np.float32)
    within = residuals.T @ residuals / np.sum(weights**2)
    within += _SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    whiten = linalg.inv(linalg.cholesky(within, lower=True))
    white = unit(centred[::3] @ whiten.T.astype(np.float32))
    rotation = linalg.eigh(white.T @ white, driver="evd")[1][:, ::-1].T
    return np.asarray(rotation @ whiten, np.float32)
