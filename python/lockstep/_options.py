"""The types of the arguments that the functions share.

The keywords themselves are declared once, in the engine's tables of options, which the program's
flags come from too. The build writes their types into `_keywords.py`.
"""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Path: TypeAlias = str | os.PathLike[str]
StrategyLike: TypeAlias = Path | type
# A number, a switch, or the name of a choice.
Value: TypeAlias = float | bool | str
Params: TypeAlias = Mapping[str, Value]
Values: TypeAlias = str | Iterable[Value]
