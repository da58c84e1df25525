import re
from pathlib import Path

import click
import pytest

import collector.__main__
import trainer.__main__

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(group, before=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, (*before, name))
        else:
            yield pytest.param((*before, name), command, id=" ".join([*before, name]))


@pytest.mark.parametrize(
    ("words", "command"), [*commands(trainer.__main__.main), *commands(collector.__main__.main)]
)
def test_every_command_has_help_and_is_in_the_docs(words, command):
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    assert command.help
    assert " ".join(words) in manual or (f"`{words[-1]}`" in manual and f"{words[0]} " in manual)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_code_in_the_architecture_page_is_the_examples_own():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    examples = "".join(path.read_text("utf-8") for path in (ROOT / "examples").glob("*.py"))
    assert len(blocks) >= 4 and [block for block in blocks if block not in examples] == []
