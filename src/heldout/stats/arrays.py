"""Names for the arrays that travel between layers."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
