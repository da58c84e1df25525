"""Commands that create campaigns and report on them."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import click

from collector.commands.common import in_app
from collector.settings import CollectionSettings
from trainer.commands.common import PATH, json_option, print_json, report
from trainer.errors import reading


def _settings_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, field in reversed(CollectionSettings.model_fields.items()):
        choices = [choice for choice in get_args(field.annotation) if isinstance(choice, str)]
        how: dict[str, Any] = (
            {"required": True} if field.is_required() else {"default": field.default}
        )
        if choices:
            how["type"] = click.Choice(choices)
        elif field.annotation is bool:
            how["is_flag"] = True
        if name != "consent":
            command = click.option(f"--{name.replace('_', '-')}", help=field.description, **how)(
                command
            )
    return command


@click.group()
def campaign() -> None:
    """Create, launch and follow campaigns."""


@campaign.command()
@_settings_options
@click.option("--consent", type=PATH, help="A text file with your own consent form.")
@json_option
@in_app
def create(consent: Path | None, as_json: bool, **choices: Any) -> None:
    """Draft a paraphrase campaign and the validation campaign that follows it."""
    from collector.campaigns import create_collection

    if consent:
        with reading(consent):
            choices["consent"] = consent.read_text(encoding="utf-8-sig")
    with reading("campaign"):
        settings = CollectionSettings(**choices)
    created = create_collection(settings)
    report({"paraphrase": created.id, "validation": created.validation_id}, as_json)


@campaign.command("list")
@json_option
@in_app
def list_campaigns(as_json: bool) -> None:
    """Show each collection, and how far it is."""
    from collector.campaigns import collections
    from collector.progress import funnel

    rows = [
        {"name": each.name, "dataset": each.dataset.name, "rehearsal": each.rehearsal}
        | {
            part.kind: {"id": part.id, "state": part.state}
            for part in (each, each.validation)
            if part
        }
        | asdict(funnel(each))
        for each in collections()
    ]
    if as_json:
        return print_json(rows)
    for row in rows:
        report(row, as_json)
        click.echo()
    return None


COMMANDS = [campaign]
