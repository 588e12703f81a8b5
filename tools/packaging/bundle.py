"""Turns a wheel that needs a conda environment into one that needs only glibc.

tools/wheel runs it in that environment: bundle.py WHEEL GLIBC FOLDER. Once installed, the command
is bin/tombola and what it carries is in lib/tombola.

`auditwheel repair` would put a Python script in the command's place, which starts more slowly, and
it would leave out libstdc++, although the engine needs a later one than old systems have.
`auditwheel show` counts the symbols of a carried libstdc++ as if the system had to supply them. So
the libraries are copied and checked here.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PREFIX = Path(sys.prefix)
PACKAGES = [json.loads(path.read_text()) for path in sorted(PREFIX.glob("conda-meta/*.json"))]


def call(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed(file: Path) -> list[str]:
    """The environment's libraries that a file names. The rest are glibc's."""
    names = call("patchelf", "--print-needed", file).split()
    return [name for name in names if (PREFIX / "lib" / name).exists()]


def private(name: str) -> str:
    """A user's plugin, MPI or the GPU's driver may load the system's library of the usual name."""
    return name.replace(".so", "-tombola.so", 1)


def carry_libraries(program: Path, folder: Path) -> list[Path]:
    """Copies all that the program loads to the folder, and returns the originals."""
    files = [program]
    originals = []
    for file in files:
        # Stripping comes first, since it can damage what patchelf has rewritten.
        call(os.environ["STRIP"], "--strip-unneeded", file)
        for name in needed(file):
            call("patchelf", "--replace-needed", name, private(name), file)
            if folder / private(name) not in files:
                originals.append((PREFIX / "lib" / name).resolve())
                files.append(Path(shutil.copy(originals[-1], folder / private(name))))
        if file != program:
            call("patchelf", "--set-soname", file.name, file)
        way = os.path.relpath(folder, file.parent)
        call("patchelf", "--set-rpath", f"$ORIGIN/{way}", file)
    return originals


def check_needs(file: Path, glibc: str) -> None:
    """What is not carried must be part of that release of glibc."""
    headers = call(os.environ["OBJDUMP"], "--private-headers", file)
    for name in re.findall(r"NEEDED +(\S+)", headers):
        if not re.match(r"(ld-linux.*|lib(c|dl|m|pthread|resolv|rt)|.*-tombola)\.so", name):
            raise SystemExit(f"{file.name} needs {name}, which the wheel does not carry")
    for minor in re.findall(r"GLIBC_2\.(\d+)", headers):
        if int(minor) > int(glibc.removeprefix("2.")):
            raise SystemExit(f"{file.name} needs glibc 2.{minor}")


def carry_headers(folder: Path) -> list[Path]:
    """Copies libstdc++'s headers, with which pip's compiler builds plugins that suit the engine."""
    (headers,) = PREFIX.glob("lib/gcc/*/*/include/c++")
    (for_target,) = headers.glob("*-linux-gnu")
    extensions = shutil.ignore_patterns(for_target.name, "experimental", "parallel", "pb_ds", "tr2")
    shutil.copytree(headers, folder, ignore=extensions)
    shutil.copytree(for_target, folder, dirs_exist_ok=True)
    # They use this variable of glibc 2.32 wherever its header exists, as it does in zig.
    (folder / "sys").mkdir()
    (folder / "sys/single_threaded.h").write_text(
        "#pragma once\nstatic const char __libc_single_threaded = 0;\n"
    )
    return [headers / "vector"]


def licences_of(package: Any) -> list[Path]:
    unpacked = Path(package["extracted_package_dir"])
    if "GCC-exception" in package["license"]:
        # GCC's packages hold at most the exception, and not the licence that it adds to.
        (linker,) = (one for one in PACKAGES if one["name"] == "ld_impl_linux-64")
        gpl = [path for path in licences_of(linker) if path.name == "COPYING3"]
        return [*gpl, PREFIX / "share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION"]
    found = [path for path in unpacked.glob("info/licenses/**/*") if path.is_file()]
    if package["name"] == "pugixml":  # Its package has the text only at the end of this header.
        found = [unpacked / "include/pugixml.hpp"]
    if not found:
        raise SystemExit(f"the package {package['name']} holds no licence")
    return found


def carry_licences(originals: list[Path], folder: Path) -> None:
    names = [str(path.relative_to(PREFIX)) for path in originals]
    folder.mkdir()
    index = ["This wheel carries files from these packages of conda-forge.\n"]
    for package in PACKAGES:
        if set(names).isdisjoint(package["files"]):
            continue
        names = [name for name in names if name not in package["files"]]
        (folder / package["name"]).mkdir()
        for licence in licences_of(package):
            shutil.copy(licence, folder / package["name"])
        recipes = Path(package["extracted_package_dir"]).glob("info/recipe/**/*.yaml")
        pattern = r"url: *\n?[ -]*(\S+://[^\s{}]+\.(?:tar\.\w+|tgz|zip))\s"
        sources = [
            url for recipe in sorted(recipes) for url in re.findall(pattern, recipe.read_text())
        ]
        index.append("{name} {version}, build {build}: {license}".format_map(package))
        index += [f"    source: {url}" for url in sources[:1]]
    if names:
        raise SystemExit(f"no package, and so no licence, is known for {', '.join(names)}")
    (folder / "README").write_text("\n".join(index) + "\n")


def main(plain: str, glibc: str, destination: str) -> None:
    platform = f"manylinux_{glibc.replace('.', '_')}_x86_64"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        call("wheel", "unpack", plain, "--dest", scratch)
        (root,) = scratch.iterdir()
        (scripts,) = root.glob("*.data/scripts")
        (licences,) = root.glob("*.dist-info/licenses")
        # pip copies `data` to the prefix as it is, so the way from bin to lib is always the same.
        prefix = scripts.with_name("data")
        carried = prefix / "lib/tombola"
        carried.mkdir(parents=True)
        program = scripts.rename(prefix / "bin") / "tombola"
        originals = carry_libraries(program, carried) + carry_headers(carried / "include")
        for file in [program, *carried.glob("*.so*")]:
            check_needs(file, glibc)
        carry_licences(originals, licences / "carried")

        call("wheel", "pack", root, "--dest-dir", scratch)
        (packed,) = scratch.glob("*.whl")
        tagged = call("wheel", "tags", "--platform-tag", platform, packed).strip()
        Path(destination).mkdir(exist_ok=True)
        print("Wrote", shutil.copy(scratch / tagged, destination))


if __name__ == "__main__":
    main(*sys.argv[1:])
