"""The types of the arguments that the functions share.

The keywords themselves are declared once, in the engine's tables of options, which the program's
flags come from too. The build writes their types into `_keywords.py`.
"""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Path: TypeAlias = str | os.PathLike[str]
StrategyLike: TypeAlias = Path | type
Params: TypeAlias = Mapping[str, float]
Values: TypeAlias = str | Iterable[float]
