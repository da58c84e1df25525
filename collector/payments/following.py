"""Launches a writing campaign and its validation together, so that the second needs no watching."""

from collections.abc import Mapping
from typing import Any

from collector.core.errors import Refused
from collector.models.campaigns import Campaign
from collector.payments import launching
from collector.payments.plan import read_plan
from collector.work.registry import kind_of
from trainer.errors import InputError

Priced = list[tuple[Campaign, launching.Estimate]]
OWN_TERMS = ("pay", "minutes", "budget")  # as `validation_pay` and so on


def can_be_followed(campaign: Campaign) -> bool:
    return kind_of(campaign).launches_with_validation and campaign.parts[-1].launch is None


def price(campaign: Campaign, entries: Mapping[str, Any]) -> Priced:
    """The campaign's estimate and, given `with_validation`, that of its validation.

    Validation shares the recruiter, the currency and the audience. Its money is its own.
    """
    priced = [(campaign, launching.estimate(campaign, read_plan(entries)))]
    if not entries.get("with_validation"):
        return priced
    if not can_be_followed(campaign):
        raise Refused("This campaign has no validation that could be launched with it.")
    validation = campaign.parts[-1]
    own = {name: entries.get(f"validation_{name}") for name in OWN_TERMS}
    try:
        plan = read_plan({**entries, **own, "bonus": None, "description": None})
        return [*priced, (validation, launching.estimate(validation, plan))]
    except InputError as error:
        raise Refused(f"Validation: {error}") from error


def agreement(priced: Priced) -> str:
    return "+".join(estimate.agreement for _, estimate in priced)


def confirm(priced: Priced, actor: str) -> None:
    for campaign, estimate in priced:
        launching.confirm(campaign, estimate, actor)
