"""What the program runs: `python -m lockstep._tracing FILE SELECTION FOLDER`.

It writes FOLDER/answer.json, with either `header` and the `files` that were read, or `refusal`.
SELECTION is what follows the colon in FILE.py:Class,key=value.
"""

import contextlib
import json
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

from lockstep._tracing import native
from lockstep._tracing.cpp.header import header_of
from lockstep._tracing.language import loading
from lockstep._tracing.language.stack import with_deep_stack
from lockstep._tracing.program import Program
from lockstep._tracing.refusal import Place, Refusal, at, here, is_users_file, refusal_for
from lockstep.strategy import Strategy


def parse_selection(text: str) -> tuple[str, dict[str, Any]]:
    """Splits `Class,key=value,...`. A value is JSON, or else plain text."""
    wanted, settings = "", {}
    while text:
        key, equals, rest = re.split(r"([=,]|$)", text, maxsplit=1)
        if equals != "=":
            wanted, text = key, rest
            continue
        value, _, text = rest.partition(",")
        settings[key] = value
        with contextlib.suppress(ValueError):
            parsed, end = json.JSONDecoder().raw_decode(rest)
            if rest[end : end + 1] in ("", ","):
                settings[key], text = parsed, rest[end + 1 :]
    return wanted, settings


def watch_effects(files: dict[str, None]) -> None:
    """Notes the files that the strategy reads, and refuses what would happen
    now and never again.
    """

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.getaddrinfo", "socket.bind", "socket.sendto"):
            raise Refusal("a strategy cannot use the network; give outside data as columns")
        if event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"):
            raise Refusal("a strategy cannot run another program")
        if event != "open" or not isinstance(args[0], str | os.PathLike) or here() is None:
            return
        path = os.path.abspath(args[0])  # noqa: PTH100
        if args[2] & (os.O_WRONLY | os.O_RDWR) and path != os.devnull:
            raise Refusal("a strategy cannot write files, since its Python runs only once")
        if is_users_file(path) and not path.startswith(("/proc/", "/sys/", "/dev/", "/usr/")):
            files[re.sub(r"__pycache__/(.*?)\.[^/]*\.pyc$", r"\1.py", path)] = None

    sys.addaudithook(hook)


def trace_file(file: Path, selection: str, files: dict[str, None]) -> Program:
    wanted, settings = parse_selection(selection)
    tree = loading.parse(file)
    sys.path.append(str(file.parent))
    if loading.imports(tree, "lockstep") and not loading.imports(tree, "freqtrade"):
        if settings:
            raise Refusal(f"only a freqtrade file takes {next(iter(settings))}=; use --set")
        return native.trace(*loading.find_class(loading.run(file, tree), tree, (Strategy,), wanted))

    from lockstep._freqtrade import tracing

    # It counts even while there is none, so that writing one takes effect.
    files[str(file.with_suffix(".json"))] = None
    return tracing.trace_file(file, tree, wanted, settings)


def main() -> None:
    file, selection, folder = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]).absolute()
    files = {str(file): None}
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    os.chdir(file.parent)
    with (folder / "answer.json").open("w") as out:
        watch_effects(files)
        answer: dict[str, object]
        try:
            program = with_deep_stack(lambda: trace_file(file, selection, files))
            with at(Place(str(file), 1)):
                answer = {"header": with_deep_stack(lambda: header_of(program)), "files": [*files]}
        except (Exception, Refusal, SystemExit) as error:
            if os.environ.get("LOCKSTEP_TRACEBACK"):
                raise
            refusal = error if isinstance(error, Refusal) else refusal_for(error)
            refusal.place = refusal.place or Place(str(file), 1)
            answer = {"refusal": str(refusal).encode(errors="replace").decode()}
        json.dump(answer, out)


if __name__ == "__main__":
    main()
