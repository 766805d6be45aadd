"""The six comparisons, for a stand-in whose answer may be a Value and not a bool."""

import operator
from collections.abc import Callable
from typing import Any


class Comparable:
    def _compare(self, test: Callable[[Any, Any], Any], other: object) -> Any:
        raise NotImplementedError

    def __lt__(self, other: object) -> Any:
        return self._compare(operator.lt, other)

    def __le__(self, other: object) -> Any:
        return self._compare(operator.le, other)

    def __gt__(self, other: object) -> Any:
        return self._compare(operator.gt, other)

    def __ge__(self, other: object) -> Any:
        return self._compare(operator.ge, other)

    def __eq__(self, other: object) -> Any:
        return self._compare(operator.eq, other)

    def __ne__(self, other: object) -> Any:
        return self._compare(operator.ne, other)
