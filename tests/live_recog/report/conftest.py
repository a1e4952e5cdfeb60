import pytest

from cascades.threads import one_blas_thread


@pytest.fixture(autouse=True, scope="module")
def _one_blas_thread():
    """On a busy machine, BLAS's idle threads spin and make these tests several times dearer."""
    with one_blas_thread():
        yield
