"""Both command lines list their commands without loading them."""

import subprocess
import sys

import pytest

import collector.__main__
import trainer.__main__
from trainer.commands.program import LazyGroup


def listed(group, before):
    for name, summary in group.summaries if isinstance(group, LazyGroup) else []:
        yield (*before, name), summary, group.commands[name]
        yield from listed(group.commands[name], (*before, name))


def loaded_by(script):
    script += "\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize("program", [collector.__main__.main, trainer.__main__.main], ids=str)
def test_each_summary_is_the_beginning_of_its_commands_help(program):
    for words, summary, command in listed(program, ()):
        assert " ".join(command.help.split()).startswith(summary.removesuffix(".")), words


def test_listing_the_collectors_commands_loads_none():
    script = """from collector.__main__ import main
for words in ([], ["campaign"], ["study"], ["payments"]):
    main([*words, "--help"], standalone_mode=False)"""
    assert not loaded_by(script) & {"flask", "sqlalchemy", "numpy"}


def test_of_the_collectors_commands_only_study_estimate_imports_torch_and_none_boto3():
    script = """from collector.__main__ import main
for command in main.commands.values():
    own = getattr(command, "commands", {})
    [own[name] for name in own if name != "estimate"]"""
    assert not loaded_by(script) & {"torch", "boto3"}
