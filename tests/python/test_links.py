import subprocess
import sys
from pathlib import Path

import pytest

CHECKER = Path(__file__).resolve().parents[2] / "scripts" / "check_links.py"

FILES = {
    ".gitignore": "build/\n",
    "build/made.md": "",
    "docs/images/chart.png": "",
    "docs/other.md": "# Is it `luck`, or skill?\n## Twice\n## Twice\n```sh\n# A comment\n```\n",
    "engine/venues/first/orders.cpp": "",
}


def check(root, page, more_files=None):
    for name, text in {**FILES, "docs/page.md": page, **(more_files or {})}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    subprocess.run(["git", "init", "-q", root], check=True)
    done = subprocess.run([sys.executable, CHECKER, root], capture_output=True, text=True)
    assert done.stderr == ""
    return done.returncode, done.stdout


def test_sound_links_and_paths_pass(tmp_path):
    page = """# Top
[a](other.md#is-it-luck-or-skill) [b](other.md#twice-1 "title") [c](#top) [`d`](../engine)
![e](images/chart.png) [f](https://example.invalid/none.md) `[g](in-code.md)`
`engine/venues/` `engine/venues/NAME/orders.cpp` `engine/*.cpp --flag` `BTC/USDT` `/v1/engine/x`
```text
[h](in-a-block.md)
```
"""
    assert check(tmp_path, page) == (0, "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[a](gone.md)", "the link gone.md names no file"),
        ("![a](chart.png)", "the link chart.png names no file"),
        ("[a]: gone.md", "the link gone.md names no file"),
        ("[a](../build/made.md)", "the link ../build/made.md names no file"),
        ("[a](other.md#twice-2)", "names no heading of docs/other.md"),
        ("[a](other.md#a-comment)", "names no heading of docs/other.md"),
        ("[a](#twice)", "names no heading of docs/page.md"),
        ("`engine/orders.cpp`", "the path engine/orders.cpp does not exist"),
        ("`engine/NAME/gone.cpp`", "the path engine/NAME/gone.cpp does not exist"),
    ],
)
def test_a_fault_fails_with_its_line(tmp_path, text, said):
    status, output = check(tmp_path, f"# Top\n{text}\n")
    assert status == 1
    assert output.startswith("docs/page.md:2: ")
    assert said in output


def test_paths_in_code_blocks_are_checked(tmp_path):
    found = check(tmp_path, "```sh\nengine/run.sh --fast\n```\n")
    assert found == (1, "docs/page.md:2: the path engine/run.sh does not exist\n")


def test_the_page_that_pypi_shows_may_have_no_relative_link(tmp_path):
    project = {"pyproject.toml": '[project]\nreadme = "docs/page.md"\n'}
    status, output = check(tmp_path, "[a](other.md)\n", project)
    assert status == 1
    assert "broken on PyPI" in output
