"""The types of the arguments that the functions share.

The keywords themselves are declared once, in the engine's tables of options, which the program's
flags come from too. `_native.keywords` has them by function.
"""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Path: TypeAlias = str | os.PathLike[str]
Params: TypeAlias = Mapping[str, float]
Values: TypeAlias = str | Iterable[float]
