"""What a worker is told before consenting."""

from collector.models.campaigns import Campaign, Kind
from collector.payments.amounts import money
from collector.payments.earnings import BONUS_RULE

_TASKS = {Kind.PARAPHRASE: "short dialogues to write", Kind.VALIDATION: "sentences to check"}


def work_in_words(campaign: Campaign) -> str:
    return f"Up to {campaign.bundle_size} {_TASKS[campaign.kind]}, after a short practice"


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
            told["Bonus"] = f"{bonus} {BONUS_RULE}" if offer.bonus_cents else "None"
    return told | {"Contact": campaign.contact}
