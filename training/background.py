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
from live_recog.eigenfaces.features import ASYMMETRY, COARSE, pixels, texture
from training.spoiling import obstruct, spoil
from training.teacher import Example

# More directions keep helping, slowly. These fit the limits of 10 MB and 2 ms a face.
_RANKS = {"fine": 1000, "coarse": 1000, "asymmetry": 800}
_FACE_SPACE_RANK = 200
_PIXEL_RANK = 150
_COPIES = 3  # the photo itself, then spoiled ones
_MAX_PHOTOS_A_PERSON = 30  # so that a few celebrities do not set the average
_MIN_FIT = 4.0
_SHRINKAGE = 0.15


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


def fit_background(portraits: list[Portrait], people: Array) -> Background:
    textures = np.array([texture(portrait) for portrait in portraits])
    pixel_rows = pixels(np.array([portrait.crop() for portrait in portraits]))
    mean = textures.mean(axis=0)
    mean[ASYMMETRY] = 0  # so that a mirror image only changes the sign
    face_space = fit_basis(textures[:, COARSE], _FACE_SPACE_RANK)
    background = Background(
        mean,
        {
            name: _whitening(textures[:, span] - mean[span], people, _RANKS[name])
            for name, span in CHANNELS.items()
        },
        face_space,
        float(np.median(face_space.distance(textures[::_COPIES, COARSE]))),
        fit_basis(pixel_rows[::_COPIES], _PIXEL_RANK),
        np.empty(0),
    )
    codes = background.encode_rows(textures, pixel_rows)
    return replace(background, variances=np.mean(codes**2, axis=0))


def _whitening(centred: Array, people: Array, rank: int) -> Array:
    """(rank, d) rows along which one person's photos vary equally, and faces are uncorrelated."""
    components = fit_basis(centred, rank).components
    coefficients = centred @ components.T
    counts = np.bincount(people)
    membership = sparse.csr_matrix((1 / counts[people], (people, np.arange(len(people)))))
    # A person with one photo shows only the variation that spoiling added, so counts for less.
    weights = np.where(counts[people] > _COPIES, 1.0, 0.5)[:, None]
    residuals = (coefficients - (membership @ coefficients)[people]) * weights
    within = residuals.T @ residuals / np.sum(weights**2)
    within += _SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    whiten = linalg.inv(linalg.cholesky(within, lower=True))
    white = unit(coefficients @ whiten.T)
    rotation = linalg.eigh(white.T @ white)[1][:, ::-1].T
    return np.asarray(rotation @ whiten @ components, np.float32)
