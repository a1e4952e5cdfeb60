"""Fits the background: the eigenspaces of faces in general."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import linalg, sparse

from cascades.aligner import Aligner
from cascades.arrays import Array
from cascades.face import Portrait
from cascades.pose import Pose
from live_recog.eigenfaces.background import CHANNELS, Background
from live_recog.eigenfaces.basis import fit_basis, unit
from live_recog.eigenfaces.features import ASYMMETRY, COARSE, PATCHES, pixels, texture
from live_recog.eigenfaces.projection import Projection, patch_coefficients
from training.clarity import fit_clarity
from training.spoiling import obstruct, spoil
from training.teacher import Example

# (of a patch, of the whole). More keep helping, slowly, and each costs time on every face.
_RANKS = {"fine": (88, 1300), "coarse": (104, 1550), "asymmetry": (64, 800)}
_FACE_SPACE_RANK = 200
_PIXEL_RANK = 150
_COPIES = 3  # the photo itself, then spoiled ones
_MAX_PHOTOS_A_PERSON = 30  # so that a few celebrities do not set the average
_MIN_FIT = 4.0
# These two were chosen on people held out of the training sets.
_SHRINKAGE = 0.2  # of the mean variance within a person
_UNSPOILED_WEIGHT = 4.0  # of a photo itself, against each of its copies


def training_portraits(
    examples: list[Example], aligner: Aligner, rng: np.random.Generator
) -> tuple[list[Portrait], Array]:
    """`_COPIES` portraits of each photo, aligned as the product aligns them, and person numbers."""
    portraits, people = [], []
    taken: Counter[str] = Counter()
    for example in examples:
        pose = Pose.of(example.landmarks)
        if example.person is None or taken[example.person] >= _MAX_PHOTOS_A_PERSON:
            continue
        if aligner.align(example.grey, pose, first_stage=1)[1] < _MIN_FIT:
            continue
        taken[example.person] += 1
        for copy in range(_COPIES):
            grey = obstruct(spoil(example.grey, pose, rng), pose, rng) if copy else example.grey
            portraits.append(Portrait.take(grey, aligner.align(grey, pose, first_stage=1)[0]))
            people.append(example.person)
    return portraits, np.unique(people, return_inverse=True)[1]


def fit_background(portraits: list[Portrait], people: Array, pairs: Array) -> Background:
    """`pairs` are the textures that clarity is fitted on."""
    textures = np.array([texture(portrait) for portrait in portraits])
    pixel_rows = pixels(np.array([portrait.crop() for portrait in portraits]))
    mean = textures.mean(axis=0)
    mean[ASYMMETRY] = 0  # so that a mirror image only changes the sign
    face_space = fit_basis(textures[:, COARSE], _FACE_SPACE_RANK)
    projections = {
        name: _projection(textures[:, span] - mean[span], people, name)
        for name, span in CHANNELS.items()
    }
    background = Background(
        mean,
        projections,
        fit_clarity(pairs - mean, projections["fine"]),
        face_space,
        float(np.median(face_space.distance(textures[::_COPIES, COARSE]))),
        fit_basis(pixel_rows[::_COPIES], _PIXEL_RANK),
        np.empty(0),
    )
    codes = background.encode_rows(textures, pixel_rows)
    return replace(background, variances=np.mean(codes**2, axis=0))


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
    shares = np.where(rows % _COPIES, 1.0, _UNSPOILED_WEIGHT)
    membership = sparse.csr_matrix((shares / np.bincount(people, shares)[people], (people, rows)))
    # A person with one photo shows only the variation that spoiling added, so counts for less.
    weights = (np.sqrt(shares) * np.where(np.bincount(people)[people] > _COPIES, 1.0, 0.5))[:, None]
    residuals = (centred - (membership @ centred)[people]) * weights
    within = residuals.T @ residuals / np.sum(weights**2)
    within += _SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    whiten = linalg.inv(linalg.cholesky(within, lower=True))
    white = unit(centred @ whiten.T)
    rotation = linalg.eigh(white.T @ white)[1][:, ::-1].T
    return np.asarray(rotation @ whiten, np.float32)
