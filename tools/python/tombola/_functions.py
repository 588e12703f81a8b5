"""Evaluates the caller's functions for the command. core/outside/caller.hpp has the protocol."""

import contextlib
import json
import math
import socket
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Functions = Mapping[str, Callable[..., Any]]


def _width(port: Mapping[str, Any]) -> int:
    return int(math.prod(port["shape"]))


def _result(name: str, returned: Any, port: Mapping[str, Any], rows: int) -> np.ndarray:
    """One result as a table with a row for each sample."""
    key = port["name"]
    if hasattr(returned, "keys"):
        keys = list(returned.keys())
        if key not in keys and (key or len(keys) != 1):
            read = f"its {key!r}" if key else "it as one array; name a result after a dot"
            raise ValueError(f"{name} returned the results {keys}, but the experiment reads {read}")
        returned = returned[key or keys[0]]
    elif key:
        raise TypeError(f"the experiment reads {key!r} from {name}, so it must return a dict")
    what = f"{key!r} of {name}" if key else f"the result of {name}"
    if returned is None or np.iscomplexobj(returned):
        raise TypeError(f"{what} must be real numbers, not {returned!r:.80}")
    values: np.ndarray = np.ma.filled(np.ma.asarray(returned, dtype=np.float64), np.nan)
    shape = (rows, *port["shape"])
    if values.shape not in (shape, (rows, _width(port))):
        raise ValueError(
            f"{what} must have a row for each sample, and so the shape {shape}, not {values.shape}"
        )
    return values.reshape(rows, -1)


def _evaluate(functions: Functions, request: Mapping[str, Any], table: np.ndarray) -> np.ndarray:
    name, rows = request["name"], request["rows"]
    by_position, by_name = [], {}
    for port in request["arguments"]:
        values, table = table[:, : _width(port)], table[:, _width(port) :]
        argument = values.copy().reshape(rows, *port["shape"])
        if port["name"]:
            by_name[port["name"]] = argument
        else:
            by_position.append(argument)
    returned = functions[name](*by_position, **by_name)
    results = [_result(name, returned, port, rows) for port in request["results"]]
    table = np.concatenate(results, axis=1)
    return table


def serve(functions: Functions, channel: socket.socket) -> None:
    """Answers the command's requests until it ends."""
    with channel.makefile("rb") as requests:
        while True:
            try:
                request = json.loads(requests.readline())
                table = np.empty((request["rows"], sum(map(_width, request["arguments"]))))
                if requests.readinto(table.data.cast("B")) < table.nbytes:
                    return
            except (ConnectionError, json.JSONDecodeError):
                return
            results = _evaluate(functions, request, table)
            with contextlib.suppress(ConnectionError):
                channel.sendall(results.tobytes())
