"""Fits the background: the eigenspaces of faces in general."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from cascades.aligner import Aligner, shipped_aligner
from cascades.arrays import Array
from cascades.face import Portrait
from cascades.pose import Pose
from live_recog.eigenfaces.background import CHANNELS, Background
from live_recog.eigenfaces.basis import fit_basis, unit
from live_recog.eigenfaces.features import ASYMMETRY, COARSE, PATCHES, pixels, texture
from live_recog.eigenfaces.projection import Projection, patch_coefficients
from training.clarity import fit_clarity, texture_pair
from training.rooms import Room, plate_of
from training.spoiling import obstruct, spoil
from training.teacher import Example
from training.workers import seeded_map

# (of a patch, of the whole). More keep helping, slowly, and each costs time on every face.
_RANKS = {"fine": (88, 1300), "coarse": (104, 1550), "asymmetry": (64, 800)}
_FACE_SPACE_RANK = 200
_PIXEL_RANK = 150
_ROOM_RANK = 100
COPIES = 3  # the photo itself, then spoiled ones
_MAX_PHOTOS_A_PERSON = 30  # so that a few celebrities do not set the average
_MIN_FIT = 4.0
# These two were chosen on people held out of the training sets.
_SHRINKAGE = 0.2  # of the mean variance within a person
_UNSPOILED_WEIGHT = 4.0  # of a photo itself, against each of its copies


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
    people: Array
    """(n,) person numbers."""


def measure_copies(examples: list[Example], seed: int) -> Measured:
    rows = seeded_map(_measure_copies, examples, seed)
    people = np.unique([str(example.person) for example in examples], return_inverse=True)[1]
    textures, crops = (np.concatenate(part) for part in zip(*rows, strict=True))
    return Measured(textures, pixels(crops), np.repeat(people, COPIES))


def _measure_copies(example: Example, rng: np.random.Generator) -> tuple[Array, Array]:
    pose, portraits = Pose.of(example.landmarks), []
    for copy in range(COPIES):
        grey = obstruct(spoil(example.grey, pose, rng), pose, rng) if copy else example.grey
        portraits.append(Portrait.take(grey, shipped_aligner().align(grey, pose, first_stage=1)[0]))
    return np.array(list(map(texture, portraits))), np.array([each.crop() for each in portraits])


def _texture_in_a_room(example: Example, rng: np.random.Generator) -> Array:
    return texture(Room.random(rng).sitting([plate_of(example)], rng)[0])


def fit_background(examples: list[Example], measured: Measured, seed: int) -> Background:
    textures, pixel_rows, people = measured.textures, measured.pixel_rows, measured.people
    in_rooms = np.array(seeded_map(_texture_in_a_room, examples * 2, seed + 1))
    pairs = np.array(seeded_map(texture_pair, examples, seed + 2))
    mean = textures.mean(axis=0)
    mean[ASYMMETRY] = 0  # so that a mirror image only changes the sign
    face_space = fit_basis(textures[:, COARSE], _FACE_SPACE_RANK)
    projections = _projections(textures, mean, people)
    directions = _room_directions(textures, in_rooms)
    background = Background(
        mean,
        projections,
        fit_clarity(pairs - mean, projections["fine"]),
        face_space,
        float(np.median(face_space.distance(textures[::COPIES, COARSE]))),
        fit_basis(pixel_rows[::COPIES], _PIXEL_RANK),
        directions,
        directions @ (textures[::COPIES].mean(axis=0) - mean),
        np.empty(0),
    )
    # Encoding reads the variances only for a part whose own variance is never used.
    codes = replace(background, variances=np.ones(background.code_size, np.float32)).encode_rows(
        textures, pixel_rows
    )
    return replace(background, variances=np.mean(codes**2, axis=0))


def refitted_without(background: Background, measured: Measured, people: Array) -> Background:
    """The same, with projections that have never seen these people."""
    kept = ~np.isin(measured.people, people)
    textures, numbers = (
        measured.textures[kept],
        np.unique(measured.people[kept], return_inverse=True)[1],
    )
    projections = _projections(textures, background.texture_mean, numbers)
    variances = background.variances.copy()
    for name, span in CHANNELS.items():
        sample = textures[::4, span] - background.texture_mean[span]
        variances[background.parts[name]] = np.mean(projections[name].project(sample) ** 2, axis=0)
    return replace(background, projections=projections, variances=variances)


def _projections(textures: Array, mean: Array, people: Array) -> dict[str, Projection]:
    return {
        name: _projection(textures[:, span] - mean[span], people, name)
        for name, span in CHANNELS.items()
    }


def _room_directions(textures: Array, in_rooms: Array) -> Array:
    """Rows along which rooms move a face most, for how much faces differ there anyway."""
    originals = textures[::COPIES]
    copies = np.vstack([*(textures[copy::COPIES] for copy in range(1, COPIES)), in_rooms])
    moves = copies - np.tile(originals, (len(copies) // len(originals), 1))
    faces = originals - originals.mean(axis=0)
    leading = fit_basis(np.vstack([moves[::9], faces[::3]]), 4 * _ROOM_RANK).components
    moves, faces = moves @ leading.T, faces @ leading.T
    vectors = linalg.eigh(moves.T @ moves / len(moves), faces.T @ faces / len(faces))[1]
    return np.asarray(vectors[:, ::-1][:, :_ROOM_RANK].T @ leading, np.float32)


def _projection(centred: Array, people: Array, channel: str) -> Projection:
    patch_rank, rank = _RANKS[channel]
    patches = []
    for patch in np.split(centred, PATCHES, axis=1):
        components = fit_basis(patch, patch_rank).components
        patches.append(_whitening(patch @ components.T, people) @ components)
    coefficients = patch_coefficients(centred, np.array(patches))
    mean = coefficients.mean(axis=0) * (channel != "asymmetry")
    whole = _whitening(coefficients - mean, people)[:rank]
    return Projection(np.array(patches), mean, whole)


def _whitening(centred: Array, people: Array) -> Array:
    """(d, d) rows along which one person's photos vary equally, and faces are uncorrelated.

    Those along which faces vary most come first.
    """
    rows = np.arange(len(people))
    shares = np.where(rows % COPIES, 1.0, _UNSPOILED_WEIGHT)
    membership = sparse.csr_matrix((shares / np.bincount(people, shares)[people], (people, rows)))
    # A person with one photo shows only the variation that spoiling added, so counts for less.
    weights = (np.sqrt(shares) * np.where(np.bincount(people)[people] > COPIES, 1.0, 0.5))[:, None]
    residuals = (centred - (membership @ centred)[people]) * weights
    within = residuals.T @ residuals / np.sum(weights**2)
    within += _SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    whiten = linalg.inv(linalg.cholesky(within, lower=True))
    white = unit(centred @ whiten.T)
    rotation = linalg.eigh(white.T @ white)[1][:, ::-1].T
    return np.asarray(rotation @ whiten, np.float32)
