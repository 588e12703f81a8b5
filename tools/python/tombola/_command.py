"""Runs the tombola command, which does all the work."""

import functools
import importlib.metadata
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from ._functions import Functions, serve


class Error(Exception):
    """The command failed, with this message and exit status.

    If there were invalid samples, `results` is the Results of the valid ones. Otherwise it is None.
    """

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status
        # Results calls the command, so naming its type here would make an import cycle.
        self.results: Any = None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. `results` is the Results so far, or None if nothing was saved."""

    results: Any = None


@functools.cache
def program() -> str:
    """Finds the command that was installed with this package, or else the one on the PATH."""
    try:
        files = importlib.metadata.files("tombola") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    own = [str(file.locate()) for file in files if file.parts[-2:] == ("bin", "tombola")]
    found = next(filter(os.path.isfile, own), None) or shutil.which("tombola")
    if found is None:
        raise Error("the tombola command is neither installed with this package nor on the PATH")
    return found


def _listen(stream: IO[str], messages: list[str]) -> None:
    """Collects warnings and errors, each with its indented lines, and passes progress on."""
    for line in stream:
        if ": warning: " in line or ": error: " in line:
            messages.append(line)
        elif messages and (line.startswith(" ") or ": error: " in messages[-1]):
            messages[-1] += line
        else:
            print(line, end="", file=sys.stderr, flush=True)


def call(
    name: str, *words: str | os.PathLike[str], given: str = "", functions: Functions | None = None
) -> str:
    """Runs a command and returns what it prints. `given` is its standard input."""
    messages: list[str] = []
    ours, theirs = socket.socketpair()
    offer = [f"--function={function}" for function in functions or ()]
    offer += [f"--caller={theirs.fileno()}"] * bool(functions)
    with ours, tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as text:
        with theirs, tempfile.TemporaryFile() as source:
            source.write(given.encode())
            source.seek(0)
            child = subprocess.Popen(
                [program(), name, *offer, *words],
                stdin=source,
                stdout=text,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                pass_fds=[theirs.fileno()] if functions else [],
            )
        # The functions run on the caller's own thread, where Ctrl-C and debuggers reach them.
        with child, ThreadPoolExecutor(1) as listener:
            assert child.stderr is not None
            try:
                listening = listener.submit(_listen, child.stderr, messages)
                if functions:
                    serve(functions, ours)
                listening.result()
                status = child.wait()
            except KeyboardInterrupt:
                # A notebook's interrupt may not have reached it. It saves its results and ends.
                child.send_signal(signal.SIGINT)
                raise Interrupted from None
            except BaseException:
                child.terminate()
                raise
        errors = [message.rstrip() for message in messages if ": error: " in message]
        for message in messages:
            if ": error: " not in message:
                warnings.warn(message.rstrip(), stacklevel=3)
        if status in (128 + signal.SIGINT, -signal.SIGINT):
            raise Interrupted
        if status != 0:
            raise Error("\n".join(errors) or f"tombola ended with status {status}", status)
        text.seek(0)
        return text.read()
