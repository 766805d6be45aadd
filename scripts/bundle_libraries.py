"""Turns a wheel into a manylinux one that carries its libraries and their licences.

Usage: bundle_libraries.py WHEEL FOLDER. It needs auditwheel, patchelf and wheel on the PATH.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

# These are compiled into the program, so they leave no library file to be found by.
COMPILED_IN = ("libcli11-dev", "nlohmann-json3-dev", "libjs-dygraphs")


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def debian_package_of(library: Path) -> str:
    """auditwheel puts a hash into the name of each copy, as in libz-1a2b3c4d.so.1."""
    original = re.sub(r"-[0-9a-f]{8}\.so", ".so", library.name)
    folder = sysconfig.get_config_var("MULTIARCH")
    return run("dpkg-query", "--search", f"*/lib/{folder}/{original}").partition(":")[0]


def add_licences(unpacked: Path) -> None:
    licences = unpacked / "lockstep_program" / "licences"
    libraries = (unpacked / "lockstep.libs").iterdir()
    for package in {*map(debian_package_of, libraries), *COMPILED_IN}:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", licences / f"{package}.txt")
    # Debian's notices refer to these for the full text of the usual licences.
    shutil.copytree("/usr/share/common-licenses", licences / "common-licenses")


def main() -> None:
    wheel, folder = map(Path, sys.argv[1:])
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run("auditwheel", "repair", "--wheel-dir", work / "repaired", wheel)
        run("wheel", "unpack", "--dest", work / "unpacked", *(work / "repaired").iterdir())
        (unpacked,) = (work / "unpacked").iterdir()
        add_licences(unpacked)
        run("wheel", "pack", "--dest-dir", folder, unpacked)


if __name__ == "__main__":
    main()
