"""Turns a call from Python into one of the command."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from ._command import Error, Interrupted, call
from ._data import data_formula, formula
from ._functions import Functions
from ._results import Results


def _yaml_of(experiment: Mapping[str, Any]) -> str:
    def plain(value: Any, in_section: bool, is_function: bool = False) -> Any:
        if isinstance(value, Mapping):
            # The lists of an outside model hold words, not the items of a vector.
            in_section = in_section and not (
                is_function and "command" in value and "return" not in value
            )
            return {key: plain(item, in_section, "(" in str(key)) for key, item in value.items()}
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, list | tuple) and not in_section:
            return [plain(item, False) for item in value]
        return formula(value)

    sections = ("data", "inputs", "model")
    whole = {
        key: plain(item, key in sections) for key, item in experiment.items() if item is not None
    }
    return str(yaml.safe_dump(whole, sort_keys=False, allow_unicode=True, width=2**30))


def _makers(text: str | bytes) -> dict[str, str]:
    """The function that makes each entry of data. The command will explain any mistake."""
    try:
        entries = yaml.load(text, yaml.BaseLoader)["data"].items()
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):
        return {}
    return {name: re.split(r"\W", str(value).strip())[0] for name, value in entries}


def _setting(name: str, value: Any) -> str:
    is_yaml = name in ("plugins", "correlations", "stop", "stop.outputs") or name.endswith(
        ".command"
    )
    if is_yaml and not isinstance(value, str):
        return json.dumps(value, default=str, ensure_ascii=False)
    return formula(value)


def _identity(path: Path) -> int | None:
    return path.stat().st_ino if path.exists() else None


def run(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    *,
    data: Mapping[str, Any] | None = None,
    functions: Functions | None = None,
    samples: int | float | str | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    device: str = "auto",
    threads: int | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    resume: bool = False,
) -> Results:
    """Runs an experiment: a file, or a dict with a file's keys.

    `data` adds or replaces entries of data with numbers, text, arrays or DataFrames. `functions`
    adds or replaces functions of the model with Python's, which take and return arrays with a row
    for each sample. The others are the command's options. Without `output`, the results file lasts
    only as long as the results.
    """
    if resume and output is None:
        raise ValueError("resume needs output, to say which file to continue")
    for name, function in (functions or {}).items():
        if not name.isidentifier() or not callable(function):
            raise TypeError(f"functions must map names to callables, not {name!r} to {function!r}")
    folder = tempfile.TemporaryDirectory(prefix="tombola-")
    path = Path(folder.name, "results.h5") if output is None else Path(output).absolute()
    given = _yaml_of(experiment) if isinstance(experiment, Mapping) else ""
    file = "-" if isinstance(experiment, Mapping) else os.fspath(experiment)
    settings = {"samples": samples, "seed": seed, **(set or {})}
    words = [
        f"--set={name}={_setting(name, value)}"
        for name, value in settings.items()
        if value is not None
    ]
    for name, values in (sweep or {}).items():
        listed = values if isinstance(values, str) else ",".join(map(formula, values))
        words.append(f"--sweep={name}={listed}")
    # Under mpirun, each rank's call is a run of its own.
    words += [f"--device={device}", f"--output={path}", "--mpi=off"]
    words += [f"--threads={threads}"] * (threads is not None)
    words += ["--force"] * force + ["--resume"] * resume

    earlier = _identity(path)
    try:
        with tempfile.TemporaryDirectory(prefix="tombola-data-") as files:
            makers = _makers(Path(file).read_bytes() if data and os.path.isfile(file) else given)
            for name, value in (data or {}).items():
                if not name.isidentifier():
                    raise ValueError(f"{name!r} cannot be a name in data")
                reading = data_formula(value, Path(files, name), makers.get(name, ""))
                words.insert(0, f"--set=data.{name}={reading}")
            call("run", *words, "--", file, given=given, functions=functions)
    except BaseException as error:
        if isinstance(error, Error | Interrupted) and _identity(path) not in (None, earlier):
            error.results = Results(path, folder)
        else:
            folder.cleanup()
        raise
    return Results(path, folder)
