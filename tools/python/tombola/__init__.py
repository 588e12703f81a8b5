"""Runs tombola's experiments, and reads their results into xarray, pandas and boost-histogram."""

from ._command import Error, Interrupted
from ._output import Output
from ._results import Results, open
from ._run import run

__all__ = ["Error", "Interrupted", "Output", "Results", "open", "run"]
