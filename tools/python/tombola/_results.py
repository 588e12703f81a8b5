"""A results file, read whole into memory."""

import html
import json
import os
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np

from ._command import call
from ._output import Output
from ._point import read_points


class Results(Mapping[str, Output]):
    """A run's outputs by name. `attrs` has its title, seed, samples and so on."""

    def __init__(self, path: Path, folder: tempfile.TemporaryDirectory[str] | None = None) -> None:
        if folder is not None:
            weakref.finalize(self, folder.cleanup)
        self.path = path.absolute()
        # This also refuses a file that is damaged or too new, in the command's words.
        self._printout = call("show", "--", self.path)
        with h5py.File(path, locking=False) as file:
            self.attrs: dict[str, Any] = {
                name: value.item() if isinstance(value, np.generic) else value
                for name, value in file.attrs.items()
            }
            runs = list(file["sweep"].values()) if "sweep" in file else [file]
            swept: list[dict[str, Any]] = [{}]
            #: How a rare event was reached; in a sweep, a list of that for each point.
            self.rare: Any = None
            if "sweep" in file:
                shown = json.loads(call("show", "--json", "--", self.path))
                swept = [one["set"] for one in shown]
                self.rare = [one["rare"] for one in shown] if "rare" in runs[0] else None
            elif "rare" in file:
                self.rare = json.loads(call("show", "--json", "--", self.path))["rare"]
            with h5netcdf.File(path, locking=False, decode_vlen_strings=True) as netcdf:
                points = [
                    read_points(run, netcdf[run.name] if swept[0] else netcdf) for run in runs
                ]
        self._outputs = {
            name: Output(name, [one[name] for one in points], swept) for name in points[0]
        }

    def __getitem__(self, name: str) -> Output:
        if name not in self._outputs:
            raise KeyError(f"there is no output {name!r}; the outputs are {', '.join(self)}")
        return self._outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __repr__(self) -> str:
        return self._printout

    def report(self, path: str | os.PathLike[str], log: bool = False) -> None:
        """Writes the page of `tombola report`."""
        call("report", f"--output={os.fspath(path)}", *["--log"] * log, "--", self.path)

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            self.report(Path(folder, "page.html"))
            page = html.escape(Path(folder, "page.html").read_text(encoding="utf-8"))
        style = "width: 100%; height: 40rem; border: 0; resize: vertical"
        return f'<iframe sandbox title="results" style="{style}" srcdoc="{page}"></iframe>'


def open(path: str | os.PathLike[str]) -> Results:
    """Reads a results file. It is not held open."""
    return Results(Path(path))
