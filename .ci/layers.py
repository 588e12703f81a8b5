#!/usr/bin/env python3
"""Checks that dependencies run one way, among the folders of core/ and among the Python modules.

It checks this repository, or the tree that is given as its argument.
"""

import ast
import graphlib
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

# A folder of core/ may include the folders named beside it, and whatever those may include.
# Every folder may also include the public headers in include/.
MAY_INCLUDE = {
    "support": [],
    "kernel": [],
    "syntax": ["support"],
    "data": ["support"],
    "outside": ["syntax", "data"],
    "accumulate": ["support", "kernel"],
    "outcome": ["accumulate"],
    "ir": ["accumulate"],
    "backend": ["accumulate"],
    "passes": ["ir"],
    "derivative": ["ir"],
    "codegen": ["ir", "backend"],
    "estimate": ["ir", "outcome"],
    "rare": ["estimate"],
    "plugin": ["syntax", "backend", "ir"],
    "lower": ["syntax", "ir"],
    "front": ["lower", "data", "plugin", "rare", "passes", "derivative", "outside"],
    "formats": ["outcome", "syntax"],
    "run": ["front", "codegen"],
    "app": ["run", "formats"],
}

PACKAGE = Path("tools/python/tombola")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def cycle_errors(what: str, graph: Mapping[str, list[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield f"{what} form a cycle: {' -> '.join(reversed(error.args[1]))}"


def allowed_in(folder: str) -> set[str]:
    return {folder}.union(*map(allowed_in, MAY_INCLUDE[folder]))


def includes_of(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """Yields the line number and the path of each of the project's headers that `file` includes."""
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            paths = (folder / match[1] for folder in (file.parent, root, root / "include"))
            if header := next(filter(Path.is_file, paths), None):
                yield number, header.resolve()


def folders_reached(root: Path, header: Path, seen: set[Path]) -> Iterator[str]:
    """Yields the header's folder. A public header stands for the folders that it includes."""
    top, folder, *_ = header.relative_to(root).parts
    if top != "include":
        yield folder if top == "core" else top
    elif header not in seen:
        seen.add(header)
        for _number, inner in includes_of(root, header):
            yield from folders_reached(root, inner, seen)


def include_errors(root: Path) -> Iterator[str]:
    for folder in sorted(filter(Path.is_dir, (root / "core").iterdir())):
        if folder.name not in MAY_INCLUDE:
            yield f"core/{folder.name} is not in the table in .ci/layers.py"
            continue
        allowed = allowed_in(folder.name)
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            for number, header in includes_of(root, file):
                for other in sorted(set(folders_reached(root, header, set())) - allowed):
                    place = f"{file.relative_to(root)}:{number}"
                    yield f"{place}: {folder.name} may not include {other} ({header.name})"


def imports_of(file: Path) -> Iterator[str]:
    """Yields the package's modules that `file` imports, even in functions or for type checking."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = filter(None, (PACKAGE.name if node.level else None, node.module))
            prefix = ".".join(source)
            names = [f"{prefix}.{alias.name}" for alias in node.names]
        for name in names:
            package, module, *_ = f"{name}.".split(".")
            if package == PACKAGE.name:
                yield module if (file.parent / f"{module}.py").is_file() else "__init__"


def errors_in(root: Path) -> list[str]:
    imports = {file.stem: list(imports_of(file)) for file in sorted((root / PACKAGE).glob("*.py"))}
    # If the table has no cycle, then neither have the folders that keep to it.
    errors = list(cycle_errors("the folders in the table", MAY_INCLUDE)) or list(
        include_errors(root)
    )
    return [*errors, *cycle_errors("the Python modules", imports)]


if __name__ == "__main__":
    tree = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]
    sys.exit("\n".join(errors_in(tree.resolve())) or 0)
