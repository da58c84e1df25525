"""Commands that create campaigns and report on them."""

from dataclasses import asdict
from typing import Any

import click

from collector.commands.common import ACTOR, in_app, reading_app, report_each
from collector.commands.options import campaign_argument, settings_options
from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.sentences.progress import funnel, variety_of
from collector.work import drafts
from collector.work.campaigns import collection_of, collections, find_campaign
from collector.work.paraphrase.creating import create_collection
from collector.work.paraphrase.settings import CollectionSettings
from collector.work.registry import kind_of
from collector.work.settings import CampaignSettings
from trainer.commands.common import json_option, report
from trainer.commands.variety import report_variety
from trainer.errors import reading


@click.command()
@settings_options(CollectionSettings)
@json_option
@in_app
def create(as_json: bool, **choices: Any) -> None:
    """Draft a paraphrase campaign and the validation campaign that follows it."""
    with reading("campaign"):
        settings = CollectionSettings(**choices)
    created = create_collection(settings)
    report({"paraphrase": created.id, "validation": created.validation_id}, as_json)


@click.command()
@campaign_argument
@settings_options(CollectionSettings, as_changes=True)
@in_app
def edit(campaign_id: int, **changes: Any) -> None:
    """Change settings of a draft collection. The others stay, and its tasks are drawn again."""
    edit_draft(collection_of(find_campaign(campaign_id)), CollectionSettings, changes)


def edit_draft(draft: Campaign, model: type[CampaignSettings], changes: dict[str, Any]) -> None:
    if (kind := kind_of(draft)).settings is not model:
        advice = (
            f"use `{kind.edit_command} {draft.id}`" if kind.edit_command else "no command edits it"
        )
        raise Refused(f"Campaign {draft.id} belongs to a {kind.called}; {advice}.")
    given = {name: value for name, value in changes.items() if value not in (None, ())}
    if not given:
        raise Refused("Name at least one setting to change; `--help` lists them.")
    with reading(kind.called):
        settings = model.model_validate(drafts.settings_of(draft) | given)
    drafts.edit(draft, settings, ACTOR)
    click.echo(f"Saved the draft {draft.id}.")


@click.command()
@campaign_argument
@click.argument("name")
@in_app
def rename(campaign_id: int, name: str) -> None:
    """Rename a collection or a study, with its validation."""
    found = collection_of(find_campaign(campaign_id))
    drafts.rename(found, name, ACTOR)
    click.echo(f"The {kind_of(found).called} {found.id} is now “{found.name}”.")


@click.command()
@campaign_argument
@click.confirmation_option(
    prompt="Delete it for good, with its validation and all that is in them?"
)
@in_app
def delete(campaign_id: int) -> None:
    """Delete a draft or a rehearsal of a collection or a study, with its validation."""
    found = collection_of(find_campaign(campaign_id))
    drafts.delete(found, ACTOR)
    click.echo(f"Deleted the {kind_of(found).called} {found.id}, “{found.name}”.")


@click.command()
@json_option
@reading_app
def list_campaigns(as_json: bool) -> None:
    """Show each collection, and how far it is."""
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
    report_each(rows, as_json)


@click.command()
@campaign_argument
@json_option
@reading_app
def variety(campaign_id: int, as_json: bool) -> None:
    """Distinct-n of the accepted sentences, and BLEU and ROUGE among paraphrases of one schema."""
    found = variety_of(collection_of(find_campaign(campaign_id)))
    if not found.sentences:
        raise Refused(f"Campaign {campaign_id} has no accepted sentence yet.")
    report_variety(found, as_json)
