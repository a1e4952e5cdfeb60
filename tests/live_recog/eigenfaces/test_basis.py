import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import fit_basis
from live_recog.eigenfaces.springs import relax_springs, rest_lengths, snap_to_grid

samples = st.builds(
    lambda seed, n, d: np.random.default_rng(seed).normal(size=(n, d)) * np.linspace(1, 9, d) + 50,
    st.integers(0, 999),
    st.integers(3, 40),
    st.integers(3, 40),
)


@given(samples)
def test_the_basis_agrees_with_the_plain_svd(rows):
    basis = fit_basis(rows)
    _, singular, components = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    rank = min(len(rows) - 1, rows.shape[1])
    assert basis.spread * len(rows) ** 0.5 == pytest.approx(singular[:rank], rel=1e-5)
    assert np.abs(basis.components @ components[:rank].T) == pytest.approx(np.eye(rank), abs=1e-4)
    assert basis.rebuild(basis.project(rows)) == pytest.approx(rows, abs=1e-5)


@given(samples)
def test_order_and_duplicates_change_nothing(rows):
    again = fit_basis(np.vstack([rows[::-1], rows]))
    assert again.components == pytest.approx(fit_basis(rows).components, abs=1e-4)


@pytest.mark.parametrize("copies", [1, 7])
def test_identical_rows_span_nothing(copies):
    basis = fit_basis(np.tile(np.linspace(0.1, 200, 30, dtype="f4"), (copies, 1)))
    assert basis.components.shape == (0, 30)


@given(samples, st.integers(0, 2))
def test_refitting_equals_fitting_everything(rows, more):
    extra = rows[:more] * 1.5 - 3
    pooled, whole = (
        fit_basis(rows).refitted(extra, len(rows), 2),
        fit_basis(np.vstack([rows, extra]), 2),
    )
    assert pooled.mean == pytest.approx(whole.mean)
    assert pooled.spread == pytest.approx(whole.spread)


@given(samples)
def test_errors_fall_and_variance_leads_the_singular_values(rows):
    basis = fit_basis(rows)
    errors = [studies.rms_error(basis, rows[0] + 1, rank) for rank in range(len(basis.spread) + 1)]
    assert np.all(np.diff(errors) < 1e-6)
    variance = studies.variance_share(basis)
    assert np.all(variance >= studies.singular_share(basis) - 1e-12)
    rank = studies.rank_reaching(variance, 0.9)
    assert np.append(0, variance)[rank - 1] < 0.9 <= variance[rank - 1]


def test_neighbours_vote_and_a_tie_goes_to_the_nearer():
    known, people = np.array([[0.0], [2], [3], [9]]), np.array([7, 4, 4, 7])
    guesses = [
        studies.nearest_neighbours(known, people, np.array([[0.5]]), k)[0] for k in (1, 2, 3, 9)
    ]
    assert guesses == [7, 7, 4, 7]
    assert studies.confusion_matrix(np.array([0, 0, 1]), np.array([0, 1, 1]), 2).tolist() == [
        [1, 1],
        [0, 1],
    ]


@given(samples)
def test_springs_only_lose_energy_and_thumbnails_never_overlap(rows):
    places, energies = relax_springs(rows, steps=20)
    assert np.all(np.diff(energies) < 1e-9)
    assert np.array_equal(places, relax_springs(rows, steps=20)[0])
    assert len(np.unique(snap_to_grid(places, 8), axis=0)) == len(rows)


@given(samples)
def test_rest_lengths_are_neighbour_ranks_at_any_scale(rows):
    distances = np.linalg.norm(rows[:, None] - rows, axis=2)
    nearer = (distances[:, None, :] < distances[:, :, None]).sum(axis=2)
    assert np.array_equal(rest_lengths(rows * 1000 - 7), np.minimum(nearer, nearer.T))


@given(st.integers(0, 999))
def test_groups_stay_together_when_all_distances_are_nearly_equal(seed):
    rng, groups = np.random.default_rng(seed), np.repeat(np.arange(8), 6)
    points = 0.5 * rng.normal(size=(8, 1500))[groups] + rng.normal(size=(48, 1500))
    assert studies.neighbour_share(snap_to_grid(relax_springs(points)[0], 11), groups) > 0.8


def test_copies_of_one_point_can_be_mapped():
    assert np.isfinite(relax_springs(np.ones((5, 3)))[0]).all()


def test_equally_near_neighbours_share_the_count():
    places, groups = np.array([[0], [1], [2], [9]]), np.array([0, 0, 1, 1])
    assert studies.neighbour_share(places, groups) == (1 + 0.5 + 0 + 1) / 4
