import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from cascades.arrays import linked_groups
from cascades.eight_bit import EightBit, eight_bit_rows


@given(st.integers(0, 2**32), st.integers(1, 40), st.floats(0, 0.2))
def test_linked_groups_are_the_connected_components(seed, size, share):
    links = np.random.default_rng(seed).random((size, size)) < share
    assert linked_groups(links).tolist() == connected_components(links)[1].tolist()


@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 70), st.integers(1, 3000))
def test_eight_bit_products_are_the_plain_ones_for_stored_weights(seed, faces, outputs, inputs):
    rng = np.random.default_rng(seed)
    values, scale = eight_bit_rows(rng.normal(size=(outputs, inputs)))
    matrix, rows = values * scale, rng.normal(size=(faces, inputs)).astype(np.float32)
    rows[0] = 0
    found = pickle.loads(pickle.dumps(EightBit(matrix))).products(rows)
    assert np.allclose(found, rows @ matrix.T, atol=1e-3 * inputs**0.5)
