"""Answers a freqtrade file's imports with the stand-ins, whatever is installed."""

import functools
import importlib
import importlib.abc
import importlib.machinery
import sys
import types
from collections.abc import Sequence
from typing import Any

from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._tracing.branches import Either
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Unavailable, Value

# From a module's name to its stand-ins in libraries/. A module that is not listed has those of the
# nearest package above it.
STAND_INS: dict[str, tuple[str, ...]] = {
    "freqtrade": ("freqtrade",),
    "freqtrade.vendor": (),
    "freqtrade.vendor.qtpylib.indicators": ("qtpylib",),
    "numpy": ("numpy",),
    "numpy.linalg": (),
    "numpy.random": (),
    "pandas": ("pandas",),
    "pandas_ta": ("pandas_ta",),
    "qtpylib": ("qtpylib",),
    "ta": ("ta_library",),
    "talib": ("talib_functions",),
    "talib.abstract": ("talib_abstract",),
    "technical": (),
    "technical.indicators": ("technical_indicators",),
    "technical.qtpylib": ("qtpylib",),
    "technical.util": ("technical_util",),
    "technical.vendor.qtpylib": ("qtpylib",),
}
# These are reached as attributes too, and not only by `import`.
_SUBMODULES = {
    "freqtrade": ("strategy", "persistence", "exchange", "enums", "vendor", "optimize"),
    "freqtrade.vendor": ("qtpylib",),
    "freqtrade.vendor.qtpylib": ("indicators",),
    "numpy": ("lib", "linalg", "random", "typing"),
    "pandas": ("core",),
    "pandas_ta": ("momentum", "overlap", "trend", "volatility", "volume", "statistics"),
    "ta": ("momentum", "trend", "volatility", "volume", "utils", "others"),
    "talib": ("abstract",),
    "technical": ("indicators", "qtpylib", "util", "vendor"),
    "technical.vendor": ("qtpylib",),
    "technical.vendor.qtpylib": ("indicators",),
}


class Missing:
    """A name that no stand-in has. Importing it is fine, and using it makes a value Unavailable."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _reason(self) -> str:
        library = self._name.partition(".")[0]
        if library in STAND_INS:
            return f"{self._name} is not supported"
        return f"{self._name} cannot be used, since the library {library} is not supported"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Missing(f"{self._name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        changes_frames = self._name.partition(".")[0] not in (
            "talib",
            "freqtrade",
            "numpy",
            "pandas",
        )
        if changes_frames and any(isinstance(one, DataFrame) for one in (*args, *kwargs.values())):
            # It may add or change columns, so its result is not all that would be missing.
            raise Refusal(self._reason())
        return Unavailable(self._reason())

    # A missing name may appear in type annotations, and as a base class.
    def __getitem__(self, key: object) -> Any:
        return Unavailable(self._reason())

    def __or__(self, other: object) -> "Missing":
        return self

    __ror__ = __or__

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        raise Refusal(self._reason())

    def __eq__(self, other: object) -> Any:
        is_data = isinstance(other, str | int | float | Value | Either)
        return Unavailable(self._reason()) if is_data else other is self

    __ne__ = __eq__
    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        raise Refusal(self._reason())


def _sources(name: str) -> list[types.ModuleType]:
    while name and name not in STAND_INS:
        name = name.rpartition(".")[0]
    return [
        importlib.import_module(f"lockstep._freqtrade.libraries.{source}")
        for source in STAND_INS.get(name, ())
    ]


def _offered(source: types.ModuleType) -> list[str]:
    """What `import *` brings. A stand-in's own imports would hide the user's names."""

    def is_offered(name: str, value: Any) -> bool:
        home = getattr(value, "__module__", None) or ""
        is_own = home.startswith(f"{__package__}.libraries") or isinstance(value, float)
        is_own = is_own or name in ("DataFrame", "Series") or isinstance(value, functools.partial)
        return is_own and not name.startswith("_") and not isinstance(value, types.ModuleType)

    if hasattr(source, "__all__"):
        return list(source.__all__)
    own = [name for name, value in vars(source).items() if is_offered(name, value)]
    return [*own, *vars(source).get("RENAMED", ())]


class _Module(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        sources = _sources(self.__name__)
        if name == "__all__":
            return [one for source in sources for one in _offered(source)]
        if name.startswith("__"):
            raise AttributeError(name)
        if name in _SUBMODULES.get(self.__name__, ()):
            return importlib.import_module(f"{self.__name__}.{name}")
        for source in sources:
            found = vars(source).get("RENAMED", {}).get(name) or getattr(source, name, self)
            if found is not self:
                return found
        return Missing(f"{self.__name__}.{name}")


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        library = name.partition(".")[0]
        if library == "lockstep" or library in sys.stdlib_module_names or library.startswith("_"):
            return None
        if library not in STAND_INS and importlib.machinery.PathFinder.find_spec(
            library, [self._folder]
        ):
            return None
        # Python's own modules try some libraries, and must learn that those are not there.
        asker = sys._getframe(1)
        while asker.f_back and asker.f_code.co_filename.startswith("<frozen"):
            asker = asker.f_back
        if asker.f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names - {
            "importlib"
        }:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> types.ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        pass


def install(folder: str) -> None:
    """From now on, only the standard library and the modules in `folder` are really imported."""
    sys.meta_path.insert(0, _Finder(folder))
