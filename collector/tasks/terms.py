"""What a worker is told before consenting."""

from collector.models.campaigns import Campaign, Kind
from collector.payments.amounts import money
from collector.payments.earnings import bonus_rule

_TASKS = {
    Kind.PARAPHRASE: "Write {} in your own words, after a short practice",
    Kind.VALIDATION: "Check {} that others wrote, after a short practice",
    Kind.STUDY: "Have {} with an assistant, and pick from what it recommends",
}
_UNITS = {Kind.PARAPHRASE: "short dialogue", Kind.VALIDATION: "sentence", Kind.STUDY: "short chat"}


def work_in_words(campaign: Campaign) -> str:
    size, unit = campaign.bundle_size, _UNITS[campaign.kind]
    amount = f"up to {size} {unit}s" if size > 1 else f"one {unit}"
    return _TASKS[campaign.kind].format(amount)


def terms(campaign: Campaign) -> dict[str, str]:
    told = {"Work": work_in_words(campaign)}
    if campaign.launch:
        offer = campaign.launch.terms
        pay, bonus = (
            money(cents, offer.currency) for cents in (offer.pay_cents, offer.bonus_cents)
        )
        told["Time"] = f"About {offer.minutes} minutes"
        told["Pay"] = f"{pay}, even if the tasks run out first" if offer.pay_cents else "Unpaid"
        if offer.pay_cents or offer.bonus_cents:
            told["Bonus"] = f"{bonus} {bonus_rule(campaign)}" if offer.bonus_cents else "None"
    return told | {"Contact": campaign.contact}
