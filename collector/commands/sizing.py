"""`study size`, which needs no installation."""

from typing import Any

import click

from collector.commands.options import settings_options
from collector.work.study import sizing
from collector.work.study.settings import Design
from trainer.commands.common import json_option, report
from trainer.errors import reading


@click.command()
@settings_options(Design)
@json_option
def size(as_json: bool, **choices: Any) -> None:
    """Say how many dialogues it takes to detect a difference in success."""
    with reading("study size"):
        design = Design(**choices)
    report(sizing.size(design), as_json)
