"""The array type that all three packages pass around. Docstrings give shapes and element types."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
