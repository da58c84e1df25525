"""Runs the tutorial's code blocks as written."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.S)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return tmp_path


def test_the_commands_lead_to_a_chat(checkout):
    output = ""
    for (language, code), (_, following) in itertools.pairwise(BLOCKS):
        if language == "toml":
            with (checkout / "tutorial" / "games" / "facets.toml").open("a") as file:
                file.write(code)
        elif language == "sh":
            typed = following if " chat " in code else ""
            done = subprocess.run(
                ["bash", "-ec", code], input=typed, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            output += done.stderr + done.stdout

    printed = next(code for language, code in BLOCKS if language == "text")
    assert all(line in output for line in printed.splitlines())
    assert "success rate" in output
    top = set(re.findall(r"^  [12]\. (.*)", output, re.M)[-2:])
    assert top == {"A Spy at Supper", "Who Moved the Portrait?"}


def test_the_python_example(checkout):
    names = {}
    exec(next(code for language, code in BLOCKS if language == "python"), names)
    assert names["reply"].understood == {"theme": ["pirates"]}
