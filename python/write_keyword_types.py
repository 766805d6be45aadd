"""Writes lockstep/_keywords.py, which gives editors and type checkers each function's keywords.

The build runs this, so that the engine's tables stay the only place that declares an option.
Usage: write_keyword_types.py FOLDER, which holds the native module and the package's sources.
"""

import ast
import importlib
import sys
from pathlib import Path

HEADING = '''"""The keywords of each function. Written by the build, from the engine's options."""

from collections.abc import Sequence
from typing import Any, TypedDict

from lockstep._options import Path
'''

# By what the help calls the value. Text has many forms, such as a date for a TIME, so it is Any.
TYPES = {"": "bool", "N": "int", "X": "float", "FILE": "Path", "DIR": "Path"}
# These take frames as well as files.
WITH_FRAMES = ("watch", "detail", "columns")


def named_arguments(folder: Path) -> dict[str, set[str]]:
    """Returns each function's own arguments, which cannot be among its `**options` too."""
    return {
        node.name: {argument.arg for argument in node.args.args + node.args.kwonlyargs}
        for source in folder.glob("*.py")
        for node in ast.parse(source.read_text()).body
        if isinstance(node, ast.FunctionDef) and node.args.kwarg
    }


def annotation(value_name: str, repeatable: bool) -> str:
    one = TYPES.get(value_name.partition(".")[0], "Any")
    if one == "Any":
        return one
    return f"{one} | Sequence[{one}] | None" if repeatable else f"{one} | None"


def main() -> None:
    folder = Path(sys.argv[1])
    # On its own, since the package needs pandas and the file that is written here.
    sys.path.insert(0, str(folder))
    native = importlib.import_module("_native")
    arguments = named_arguments(folder)
    lines = [HEADING]
    for function, keywords in native.keywords.items():
        lines.append(f"\nclass {function.title().replace('_', '')}(TypedDict, total=False):")
        lines += [
            f"    {name}: {'Any' if name in WITH_FRAMES else annotation(value_name, repeatable)}"
            for name, (_, value_name, repeatable) in keywords.items()
            if name not in arguments[function]
        ]
        lines.append("")
    (folder / "_keywords.py").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
