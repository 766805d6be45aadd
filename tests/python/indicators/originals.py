"""Works out the columns with the real libraries.

It needs freqtrade, TA-Lib, technical, ft-pandas-ta and ta.
"""

import importlib
import warnings

import numpy as np
import talib.abstract

SETTINGS = {"CTI": {"timeperiod": 50}}


def _of_talib(name, frame):
    function, *line = name.split()
    result = getattr(talib.abstract, function)(frame, **SETTINGS.get(function, {}))
    return result[line[0]] if line else result


def original_columns(suite, frame, names):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if suite == "catalogue":
            columns = {name: _of_talib(name, frame) for name in names}
        else:
            module = importlib.import_module(f"{suite}_columns")
            settings = [module.PERIOD] if suite == "swept" else []
            columns = {name: make(frame, *settings) for name, make in module.COLUMNS.items()}
    # A result may lack its first rows, which assigning it to the frame fills in.
    return {name: np.array(frame.assign(one=one)["one"], float) for name, one in columns.items()}
