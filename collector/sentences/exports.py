"""What leaves the collector. Workers appear by pseudonym, and rehearsals never with real data."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from collector import library
from collector.core.damage.finding import check_rows
from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import db
from collector.core.errors import Refused
from collector.core.tables import Table, query_rows, render
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset
from collector.models.sentences import ACCEPTED, Sentence, Status, Vote
from collector.models.workers import Submission, Worker
from collector.sentences.harvest import harvest, stored_templates
from collector.sentences.verdicts import weigh_votes
from trainer.language.templates import Alias, Template, TemplateSet, distinct
from trainer.language.turns import Turn


@dataclass(frozen=True)
class Scope:
    """All campaigns on the versions of one dataset: either the real ones or the rehearsals."""

    datasets: list[StoredDataset]
    rehearsal: bool

    @property
    def condition(self) -> sa.ColumnElement[bool]:
        versions = Campaign.dataset_id.in_([dataset.id for dataset in self.datasets])
        return versions & (Campaign.rehearsal == self.rehearsal)

    def check_sentences(self) -> None:
        check_rows(Sentence, Sentence.campaign_id.not_in(self._others))

    def check_votes(self) -> None:
        places = sa.select(Submission.id).where(Submission.campaign_id.in_(self._others))
        check_rows(Vote, Vote.submission_id.not_in(places))

    @property
    def _others(self) -> sa.Select[int]:
        """A row whose link is broken may be one of this scope's."""
        return sa.select(Campaign.id).where(~self.condition)


def versions_in_use(dataset: StoredDataset | None, rehearsal: bool) -> list[StoredDataset]:
    """The versions of `dataset`, or of any, that have such a campaign."""
    used = sa.select(StoredDataset).join(Campaign).where(Campaign.rehearsal == rehearsal)
    if dataset:
        used = used.where(StoredDataset.name == dataset.name)
    return list(db.session.scalars(used.order_by(StoredDataset.id)).unique())


def find_scope(dataset: str | None, rehearsal: bool) -> Scope:
    """`dataset` may be left out while there is only one."""
    versions = versions_in_use(library.find(StoredDataset, dataset) if dataset else None, rehearsal)
    names = sorted({version.name for version in versions})
    if not names and rehearsal:
        raise Refused("There is no rehearsal to export.")
    if not names:
        raise Refused("There is no real campaign to export. For a rehearsal, add --rehearsal.")
    if len(names) > 1:
        raise Refused(f"There are several datasets; choose one with --dataset: {', '.join(names)}")
    return Scope(versions, rehearsal)


def template_set(scope: Scope) -> TemplateSet:
    """First brings verdicts and templates up to date, so that it needs no running server."""
    scope.check_sentences()
    weigh_votes()
    templates: list[Template] = []
    phrases: dict[tuple[str, str], dict[str, None]] = {}
    for dataset in scope.datasets:
        for alias in harvest(dataset, scope.rehearsal):
            phrases.setdefault((alias.facet, alias.value), {}).update(dict.fromkeys(alias.phrases))
        templates += stored_templates(dataset.id, scope.rehearsal)
    aliases = (Alias(facet=f, value=v, phrases=tuple(said)) for (f, v), said in phrases.items())
    return TemplateSet(templates=distinct(templates), aliases=tuple(aliases))


def templates(scope: Scope) -> Table:
    rows = (template.model_dump(mode="json") for template in template_set(scope).templates)
    return Table(list(Template.model_fields), rows)


def turns(scope: Scope) -> Table:
    template_set(scope)
    return accepted_turns(scope)


def accepted_turns(scope: Scope) -> Table:
    """The accepted sentences as labelled turns, with the spans that were last found."""
    return _sentences(scope.condition & Sentence.status.in_(ACCEPTED))


def sentences(scope: Scope) -> Table:
    """Every sentence, whatever became of it."""
    template_set(scope)
    return _sentences(scope.condition)


def votes(scope: Scope) -> Table:
    """`collector aggregate` reads this table."""
    scope.check_sentences()
    scope.check_votes()
    weigh_votes()
    accepted, rejected = Sentence.status.in_(ACCEPTED), Sentence.status == Status.REJECTED
    query = (
        sa.select(
            Vote.sentence_id.label("question"),
            Worker.pseudonym.label("worker"),
            sa.case((Vote.natural & Vote.complete, "yes"), else_="no").label("answer"),
            *(Vote.natural, Vote.complete, Vote.counted, Vote.spans, Vote.seconds, Vote.flags),
            Submission.consent_version,
            Campaign.rehearsal,
            sa.case((accepted, "yes"), (rejected, "no")).label("app_verdict"),
        )
        .join(Sentence, Sentence.id == Vote.sentence_id)
        .join(Worker, Worker.id == Vote.worker_id)
        .join(Submission, Submission.id == Vote.submission_id)
        .join(Campaign, Campaign.id == Submission.campaign_id)
        .where(scope.condition)
        .order_by(Vote.id)
    )
    return Table(list(query.selected_columns.keys()), query_rows(query))


TABLES = {table.__name__: table for table in (templates, turns, sentences, votes)}


def export(what: str, scope: Scope, file_format: str) -> Iterator[str]:
    if (what, file_format) == ("templates", "json"):
        return iter(
            [leaving_out_damage(lambda: template_set(scope)).model_dump_json(indent=1), "\n"]
        )
    return render(lambda: TABLES[what](scope), file_format)


def _sentences(condition: sa.ColumnElement[bool]) -> Table:
    query = (
        sa.select(
            *(Sentence.schema, Sentence.text, Sentence.spans),
            sa.cast(Sentence.task_id, sa.Text).label("dialogue"),
            Sentence.id.label("sentence"),
            Sentence.campaign_id.label("campaign"),
            Worker.pseudonym.label("worker"),
            *(Sentence.status, Sentence.overruled, Sentence.seconds, Sentence.keystrokes),
            *(Sentence.pasted, Sentence.flags, Submission.consent_version, Campaign.rehearsal),
        )
        .join(Campaign, Campaign.id == Sentence.campaign_id)
        .join(Worker, Worker.id == Sentence.worker_id)
        .join(Submission, Submission.id == Sentence.submission_id)
        .where(condition)
        .order_by(Sentence.task_id, Sentence.step)
    )
    columns = dict.fromkeys(["text", *Turn.model_fields, *query.selected_columns.keys()[1:]])
    rows = (row.pop("schema") | row | {"spans": row["spans"] or {}} for row in query_rows(query))
    return Table(list(columns), rows)
