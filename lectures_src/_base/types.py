"""Names for the kinds of array and argument."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]  # always float64
Index: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Columns: TypeAlias = tuple[str, ...] | None
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None
