"""Writes the same candles for both programs: CSV for Lockstep, and a data folder for freqtrade."""

from pathlib import Path

import pandas as pd

QUOTE = "USDT"
MINUTES = {
    "1m": 1, "3m": 3, "5m": 5, "15m": 15, "30m": 30, "1h": 60, "2h": 120, "4h": 240, "6h": 360,
    "8h": 480, "12h": 720, "1d": 1440,
}  # fmt: skip
MERGE = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}


class Markets:
    """Files are named like BTC_USDT-5m.csv.gz, and have a `timestamp` in milliseconds."""

    def __init__(self, files: list[Path], rows: int | None, folder: Path) -> None:
        self._folder = folder
        self._frames = {
            file.name.partition("-")[0].replace("_", "/"): _whole_days(
                pd.read_csv(file, nrows=rows, float_precision="round_trip")
            )
            for file in files
        }
        self.pairs = list(self._frames)
        self.timeframe = files[0].name.partition("-")[2].partition(".")[0]

    def prepare(self, timeframe: str, others: list[str]) -> tuple[Path, dict[str, Path]]:
        """Returns freqtrade's folder and each pair's CSV file.

        Candles that are too coarse for the strategy get new times, one minute apart. A pair that
        it watches and that was not given gets the candles of the last pair that was.
        """
        files = {}
        for pair in dict.fromkeys([*self.pairs, *others]):
            frame = self._frames.get(pair, self._frames[self.pairs[-1]]).copy()
            step = int(frame["timestamp"].diff().min()) // 60_000
            if MINUTES[timeframe] % step:
                first = frame["timestamp"].iloc[0]
                frame["timestamp"] = first + (frame["timestamp"] - first) // step
                step = 1
            folder = self._folder / f"{step}m"
            folder.mkdir(exist_ok=True)
            name = pair.replace("/", "_").replace(":", "_")
            files[pair] = folder / f"{name}-{step}m.csv"
            if not files[pair].exists():
                frame.to_csv(files[pair], index=False)
                _write_timeframes(frame, step, folder / name)
        return folder, files


def _whole_days(frame: pd.DataFrame) -> pd.DataFrame:
    """Lockstep leaves out a last long candle that the data does not complete."""
    day = 86_400_000
    end = frame["timestamp"].iloc[-1] + frame["timestamp"].diff().min()
    return frame[frame["timestamp"] < end // day * day]


def _write_timeframes(frame: pd.DataFrame, step: int, stem: Path) -> None:
    dated = frame.set_index(pd.to_datetime(frame["timestamp"], unit="ms", utc=True).rename("date"))
    for timeframe, minutes in MINUTES.items():
        if minutes % step == 0:
            merged = dated.resample(f"{minutes}min").agg(MERGE).dropna()
            merged.reset_index().to_feather(f"{stem}-{timeframe}.feather")
