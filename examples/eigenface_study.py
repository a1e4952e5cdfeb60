"""The mean face and the leading eigenfaces of your gallery, written to eigenfaces.png.

Usage: python eigenface_study.py [FOLDER]   (a folder has one subfolder a person)
"""

import sys

import matplotlib.pyplot as plt

from live_recog import open_gallery
from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import fit_basis

crops, names = open_gallery().crops(sys.argv[1] if sys.argv[1:] else None)
basis = fit_basis(studies.as_rows(crops))
needed = studies.rank_reaching(studies.variance_share(basis), 0.95)
print(
    f"{len(crops)} faces of {len(set(names))} people: {needed} eigenfaces hold 95% of the variance."
)

rows = [basis.mean, *basis.components[:7]]
figure, axes = plt.subplots(1, len(rows), figsize=(12, 2), squeeze=False, layout="constrained")
for number, (axis, row) in enumerate(zip(axes[0], rows, strict=True)):
    axis.imshow(row.reshape(crops[0].shape), cmap="gray")
    axis.set(title=f"Eigenface {number}" if number else "Mean", xticks=[], yticks=[])
figure.savefig("eigenfaces.png")
