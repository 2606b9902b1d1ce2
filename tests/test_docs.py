"""Run the `console` and `pycon` examples of each page, in order, in one scratch folder."""

import doctest
import importlib.util
import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTIONAL = ("spacy", "tokenizers", "sklearn")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PATH": path},
        )
        assert result.returncode == 0, result.stderr
        assert doctest.OutputChecker().check_output(expected, result.stdout, FLAGS), result.stdout


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for bash")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    text, names = page.read_text("utf-8"), {}
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for kind, block in re.findall(
        r"^```(console|pycon)\n(.*?)^```", text, re.MULTILINE | re.DOTALL
    ):
        if kind == "console":
            run_console(block)
        elif all(importlib.util.find_spec(name) for name in OPTIONAL if name in block):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
            )
            names = example.globs
