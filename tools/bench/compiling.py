"""Compiles the C++ and CUDA in native/, and keeps it beside tombola until a source changes."""

import ctypes
import hashlib
import subprocess
from pathlib import Path
from typing import Any

from measure import ROOT


def compiled(folder: Path, name: str, command: list[str]) -> Path:
    """`command` is the compiler and its options."""
    source = Path(__file__).parent / "native" / name
    headers = [*source.parent.glob("*.hpp"), *(ROOT / "include").rglob("*.*")]
    inputs = [source, *sorted(headers)]
    key = hashlib.sha256(repr(command).encode() + b"".join(path.read_bytes() for path in inputs))
    target = folder / "bench" / f"{source.stem}-{key.hexdigest()[:16]}"
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        start = [command[0], "-std=c++20", "-O3", f"-I{ROOT / 'include'}", str(source)]
        subprocess.run([*start, *command[1:], "-o", target], check=True)
    return target


def call(function: Any, *arguments: int) -> bool:
    """Every argument is an address or a 64-bit number. The result is of those that have one."""
    function.restype = ctypes.c_bool
    return bool(function(*map(ctypes.c_uint64, arguments)))
