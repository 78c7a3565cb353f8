"""Runs the shell examples of each page in an empty folder, and checks what they print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from squarus.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            yield example.split("\n", 1)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=os.path.basename
)
def test_shell_examples(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in examples(page):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        # An example may show the messages too.
        shown = {done.stdout, done.stderr + done.stdout, done.stdout + done.stderr}
        assert expected.rstrip() in {text.rstrip() for text in shown}, (command, done)
        assert done.returncode == 0 or expected.startswith(("Error", "different")), (command, done)


@pytest.mark.parametrize("page", PAGES, ids=os.path.basename)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_shows_an_example(run, command):
    assert re.search(rf"Examples?:\n.*squarus .*{command}", run(command, "--help").stdout, re.S)
