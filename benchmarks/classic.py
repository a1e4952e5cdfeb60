"""The well-known eigenface experiments, on plain pixels with no background."""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from enroll.photos import read_photo
from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import fit_basis
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.model import shipped_model


def yale_b(data: Path, figure_file: Path | None) -> None:
    """The example in Brunton and Kutz, Data-Driven Science and Engineering, section 1.6."""
    folders = sorted(folder for folder in (data / "yaleb").iterdir() if folder.is_dir())
    people = [studies.as_rows([read_photo(p) for p in sorted(f.glob("*.jpg"))]) for f in folders]
    rows = np.vstack(people[:36])
    for dtype in (np.float32, np.float64):
        typed = rows.astype(dtype)
        began = time.perf_counter()
        basis = fit_basis(typed)
        ours_s, began = time.perf_counter() - began, time.perf_counter()
        # Faces as columns, which is the faster way round for LAPACK.
        vectors, singular, _ = np.linalg.svd((typed - basis.mean).T, full_matrices=False)
        svd_s = time.perf_counter() - began
        error = np.abs(basis.spread[:1600] * len(rows) ** 0.5 / singular[:1600] - 1).max()
        cosine = np.abs(np.sum(basis.components[:400] * vectors.T[:400], axis=1)).min()
        print(f"Yale B {rows.shape}, {dtype.__name__}: {ours_s:.1f} s; by SVD {svd_s:.1f} s")
        print(
            f"  1,600 singular values agree to {error:.1e}; 400 eigenfaces to cosine {cosine:.6f}"
        )
    shares = studies.singular_share(basis)[[99, 399, 999]]
    print("  singular values at ranks 100, 400, 1000:", np.round(100 * shares, 1))
    print(f"  variance at rank 100: {studies.variance_share(basis)[99]:.1%}")
    ranks, face = (25, 50, 100, 200, 400, 800, 1600), people[36][0]
    print(
        "  person 37, error:",
        {r: round(float(studies.rms_error(basis, face, r)), 1) for r in ranks},
    )
    pair = [basis.project(people[person - 1], 6) for person in (2, 7)]
    truth = np.repeat([0, 1], [len(own) for own in pair])
    for first in (1, 5):
        points = np.vstack(pair)[:, first - 1 : first + 1]
        known, tested = points[::2], points[1::2]
        right = np.mean(studies.nearest_neighbours(known, truth[::2], tested) == truth[1::2])
        print(f"  persons 2 and 7 told apart on components {first} and {first + 1}: {right:.0%}")
    if figure_file:
        figure = Figure(figsize=(10, 6), layout="tight")
        plots = figure.subplot_mosaic([list(range(8)), ["pair"] * 8], height_ratios=(1, 2))
        for n, row in enumerate([face, *studies.rebuilt_at(basis, face, ranks)]):
            plots[n].imshow(row.reshape(192, 168), cmap="gray")
            plots[n].set(title=("original", *ranks)[n], xticks=[], yticks=[])
        for own, person in zip(pair, (2, 7), strict=True):
            plots["pair"].scatter(own[:, 4], own[:, 5], label=f"person {person}")
        plots["pair"].set(xlabel="component 5", ylabel="component 6")
        plots["pair"].legend()
        figure.savefig(figure_file)


def lfw(data: Path) -> None:
    folders = [sorted(f.iterdir()) for f in sorted((data / "lfw").iterdir()) if f.is_dir()]
    folders = [photos for photos in folders if len(photos) >= 70]
    crops = [read_photo(photo)[25:150, 33:127] for photos in folders for photo in photos]
    rows = studies.as_rows([cv2.resize(c, (37, 50), interpolation=cv2.INTER_AREA) for c in crops])
    people = np.repeat(np.arange(len(folders)), [len(photos) for photos in folders])
    ranks = (25, 50, 100, 150)
    print(
        f"LFW {rows.shape}, {len(folders)} people, 10 neighbours, mean of 10 splits, ranks {ranks}"
    )
    for whiten in (False, True):
        results = []
        for seed in range(10):
            out = np.random.default_rng(seed).permutation(len(rows)) < len(rows) // 4
            known, tested = (rows[~out], people[~out]), (rows[out], people[out])
            results.append(
                studies.accuracy_by_rank(fit_basis(known[0], 150), known, tested, ranks, 10, whiten)
            )
        print("  whitened:" if whiten else "  plain:", np.mean(results, axis=0).round(3))


def yale(data: Path) -> None:
    photos, analyser = sorted((data / "yale").glob("subject*")), FaceAnalyser(shipped_model())
    rows = studies.as_rows(
        [analyser.real_faces(read_photo(p))[0][0].portrait.crop() for p in photos]
    )
    people = np.array([int(photo.name[7:9]) for photo in photos])
    scenes = [read_photo(path) for path in sorted((data / "nonfaces").glob("*.jpg"))]
    others = studies.as_rows(
        [cv2.resize(s, (64, 64), interpolation=cv2.INTER_AREA) for s in scenes]
    )
    ranks, folds = (1, 3, 5, 10, 20, 50, 100), np.arange(len(rows)) % 5
    right, told = [], []
    for fold in range(5):
        out = folds == fold
        basis = fit_basis(rows[~out])
        known, tested = (rows[~out], people[~out]), (rows[out], people[out])
        right.append(studies.accuracy_by_rank(basis, known, tested, ranks))
        errors = [
            [studies.rms_error(basis, group, rank) for group in (rows[out], others)]
            for rank in ranks
        ]
        told.append([np.mean(scene > studies.face_threshold(face, 0.95)) for face, scene in errors])
    print(f"Yale {rows.shape}, five folds, ranks {ranks}")
    print("  identified by nearest neighbour:", np.round(100 * np.mean(right, axis=0), 1))
    print("  scenes rejected, keeping 95% of faces:", np.round(100 * np.mean(told, axis=0), 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--figure", type=Path, help="draw the Yale B pictures in this file")
    options = parser.parse_args()
    yale_b(options.data, options.figure)
    lfw(options.data)
    yale(options.data)


if __name__ == "__main__":
    main()
