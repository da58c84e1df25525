"""Creates the validation campaign that follows another, with its briefing and its gold."""

from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.models.campaigns import Campaign, Rule
from collector.models.library import StoredDataset
from collector.sentences.voice import starter_speaker
from collector.work.creating import Draft, add_tasks
from collector.work.settings import CampaignSettings
from collector.work.validation.gold import Gold, make_gold
from collector.work.validation.screening import GoldKind
from trainer.data.catalog import Catalog

NAME = "validation"
GOLD_QUESTIONS = 200
# Of gold, one of each kind as examples and again as practice. Validators never meet them as tests.
BRIEFING_QUESTIONS = 2 * len(GoldKind)


class ValidatedDraft(Draft):
    """A campaign whose sentences others will vote on."""

    def __init__(self, settings: CampaignSettings, dataset: StoredDataset) -> None:
        super().__init__(settings, dataset)
        self.speaker = starter_speaker(self.catalog.ontology, self.rng)
        count = BRIEFING_QUESTIONS + GOLD_QUESTIONS
        self.gold = make_gold(self.catalog, self.speaker, count, self.rng)
        if not self.gold:
            raise Refused(
                f"{dataset.name}: no facet has two values, so there is nothing to ask about."
            )

    def store(self, campaign: Campaign, tasks: list[Json], replaced: Campaign | None) -> None:
        validation = Campaign(
            **self.shared,
            id=replaced.validation_id if replaced else None,
            kind=NAME,
            bundle_size=self.settings.votes_per_bundle,
            rule=Rule(self.settings.rule),
            gold_per_bundle=self.settings.gold_per_bundle,
            briefing=briefing(self.catalog, self.gold),
        )
        super().store(campaign, tasks, replaced)
        campaign.validation = validation
        db.session.flush()
        gold = [{"content": q.question, "gold": q.complete} for q in self.gold[BRIEFING_QUESTIONS:]]
        add_tasks(validation, gold, slots=0)


def briefing(catalog: Catalog, gold: list[Gold]) -> Json:
    lessons = [{**each.question, "complete": each.complete, "why": each.why} for each in gold]
    examples, practice = lessons[: len(GoldKind)], lessons[len(GoldKind) : BRIEFING_QUESTIONS]
    return {"item": catalog.ontology.item, "examples": examples, "practice": practice or examples}
