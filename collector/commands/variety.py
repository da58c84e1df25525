"""`campaign variety`. It has a module of its own, so that no other command loads sacreBLEU."""

import click

from collector.commands.common import reading_app
from collector.commands.options import campaign_argument
from collector.core.errors import Refused
from collector.sentences.variety import variety_of
from collector.work.campaigns import collection_of, find_campaign
from trainer.commands.common import json_option
from trainer.commands.variety import report_variety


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
