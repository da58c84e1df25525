"""The rows that put a sentence to the vote, whether it was written here, imported or misread."""

from collector.core.database import Json
from collector.core.text import wording
from collector.models.campaigns import Campaign
from collector.sentences.prompts import Prompt, Question
from collector.sentences.verdicts import VOTES_TO_DECIDE


def ballot_columns(campaign: Campaign, worker_id: int, prompt: Prompt, text: str) -> Json:
    """Of the task in which others vote on it."""
    return {
        "campaign_id": campaign.validation_id,
        "content": Question(**prompt, text=text),
        "open_slots": VOTES_TO_DECIDE,
        "author_id": worker_id,
    }


def sentence_columns(campaign: Campaign, worker_id: int, prompt: Prompt, text: str) -> Json:
    """Of the sentence, apart from its links to tasks and how it was typed."""
    return {
        "campaign_id": campaign.id,
        "worker_id": worker_id,
        "votes_wanted": VOTES_TO_DECIDE,
        "schema": prompt["schema"],
        "text": text,
        "wording": wording(text),
    }
