#!/usr/bin/env python3
"""Checks the links and the source paths in every Markdown file of a git repository.

A relative link or image must name a file or folder of the repository, and its anchor a heading
there. A path in code that starts with a top-level folder must exist too. Links to other sites are
not checked, so nothing is contacted. The only argument is the repository, by default this one.
"""

import posixpath
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
HEADING = re.compile(r" {0,3}#{1,6}\s+(.*?)(?:\s+#+)?\s*$")
CODE_SPAN = re.compile(r"(`+)(.+?)\1")
INLINE_TARGET = re.compile(r"\]\(\s*(?:<([^>]*)>|([^\s)]+))[^)]*\)")
REFERENCE_TARGET = re.compile(r" {0,3}\[[^^\]][^\]]*\]:\s*<?([^\s>]+)")
PATH = re.compile(r"(?<![\w./*:~@$-])[\w.-]+/[\w./*@-]*")
# In a path such as `exchange/venues/NAME/`, a folder in capitals stands for any folder.
PLACEHOLDER = re.compile(r"(?<=/)[A-Z]{2,}(?=/)")


@dataclass
class Page:
    """What a Markdown file defines and refers to. Each reference comes with its line number."""

    anchors: set[str] = field(default_factory=set)
    links: list[tuple[int, str]] = field(default_factory=list)
    code: list[tuple[int, str]] = field(default_factory=list)

    def add_heading(self, heading: str) -> None:
        """Adds the anchor that GitHub gives a heading, which has a number if it is a repeat."""
        text = INLINE_TARGET.sub("", heading).lower()
        anchor = first = re.sub(r"[^\w -]", "", text).replace(" ", "-")
        repeats = 0
        while anchor in self.anchors:
            repeats += 1
            anchor = f"{first}-{repeats}"
        self.anchors.add(anchor)

    def add_prose(self, number: int, line: str) -> None:
        if heading := HEADING.match(line):
            self.add_heading(heading[1])
        self.code += [(number, span[2]) for span in CODE_SPAN.finditer(line)]
        prose = CODE_SPAN.sub("code", line)
        self.links += [(number, link[1] or link[2] or "") for link in INLINE_TARGET.finditer(prose)]
        if reference := REFERENCE_TARGET.match(prose):
            self.links.append((number, reference[1]))


def read_page(file: Path) -> Page:
    page = Page()
    open_fence = ""
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
        if open_fence and line.strip().startswith(open_fence):
            open_fence = ""
        elif open_fence:
            page.code.append((number, line))
        elif fence := FENCE.match(line):
            open_fence = fence[1]
        else:
            page.add_prose(number, line)
    return page


def files_of(root: Path) -> list[str]:
    """Lists the files that git tracks or would add. Ignored files are in no fresh clone."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE, text=True)
    return sorted(name for name in listing.stdout.split("\0") if (root / name).is_file())


def package_description(root: Path) -> str | None:
    """Names the page that PyPI shows for the Python package, if there is one."""
    project = root / "pyproject.toml"
    if not project.exists():
        return None
    readme = tomllib.loads(project.read_text(encoding="utf-8")).get("project", {}).get("readme")
    return readme if isinstance(readme, str) else None


class Repository:
    def __init__(self, root: Path) -> None:
        files = files_of(root)
        self.folders = {str(folder) for name in files for folder in PurePosixPath(name).parents}
        self.paths = self.folders.union(files)
        self.pages = {name: read_page(root / name) for name in files if name.endswith(".md")}
        self.description = package_description(root)

    def link_fault(self, page: str, link: str) -> str | None:
        url = urlsplit(link)
        if url.scheme or url.netloc:
            return None
        target = page
        if url.path:
            if page == self.description:
                return "is relative, and so is broken on PyPI, which shows this page alone"
            joined = posixpath.join(posixpath.dirname(page), unquote(url.path))
            target = posixpath.normpath(joined).lstrip("/")
        if target not in self.paths:
            return "names no file of the repository"
        anchors = self.pages[target].anchors if target in self.pages else set()
        if url.fragment and unquote(url.fragment) not in anchors:
            return f"names no heading of {target}"
        return None

    def missing_paths(self, code: str) -> Iterator[str]:
        for path in PATH.findall(code):
            top = path.split("/")[0]
            if top == "." or top not in self.folders:
                continue
            pattern = PLACEHOLDER.sub("*", path).rstrip("./")
            if not any(fnmatchcase(known, pattern) for known in self.paths):
                yield path

    def faults(self) -> Iterator[str]:
        for name, page in self.pages.items():
            for number, link in page.links:
                if fault := self.link_fault(name, link):
                    yield f"{name}:{number}: the link {link} {fault}"
            for number, code in page.code:
                for path in self.missing_paths(code):
                    yield f"{name}:{number}: the path {path} does not exist"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    faults = list(Repository(root).faults())
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
