"""The home page: what holds work up, the loop's next step, and how far the latest work is."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from flask import Blueprint, render_template, url_for

from collector.jobs import queue
from collector.library import newest_first
from collector.models.campaigns import Campaign, CampaignState
from collector.models.jobs import Job, JobKind, JobState
from collector.models.library import StoredDataset, StoredRun
from collector.models.payments import Launch
from collector.models.studies import Study
from collector.payments import statements
from collector.payments.invites import invites_of
from collector.sentences import progress
from collector.sentences.progress import Funnel
from collector.tasks.leasing import tasks_wanted
from collector.work.campaigns import collections
from collector.work.registry import kind_of
from collector.work.study.corrections import count_waiting
from collector.work.study.creating import studies
from collector.work.study.outcomes import count_finished
from trainer.common.wording import counted

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def show() -> str:
    datasets, runs, all_studies = newest_first(StoredDataset), newest_first(StoredRun), studies()
    funnels = [(campaign, progress.funnel(campaign)) for campaign in collections()]
    return render_template(
        "dashboard/home.html",
        steps=list(next_steps(datasets, funnels, runs, all_studies)),
        collections=funnels,
        datasets=datasets,
        runs=runs,
        studies=all_studies,
    )


class Step(NamedTuple):
    title: str
    why: str
    button: str
    url: str


def next_steps(
    datasets: list[StoredDataset],
    collections: list[tuple[Campaign, Funnel]],
    runs: list[StoredRun],
    studies: list[Study],
) -> Iterator[Step]:
    jobs = queue.unfinished(JobKind.TRAINING)
    for launch in statements.real_launches():
        yield from _about_money(launch)
    yield from filter(None, map(_about_job, jobs))
    real = [(campaign, funnel) for campaign, funnel in collections if not campaign.rehearsal]
    for campaign, funnel in real:
        yield from _about_collection(campaign, funnel)
    for study in studies:
        if not study.campaign.rehearsal:
            yield from _about_study(study)
    if not (datasets or runs):
        why = "Workers write about the items of a catalog. Upload yours, or start with the sample."
        yield Step("First, add a dataset", why, "Add a dataset", _to("datasets.new"))
    if datasets and not real:
        why = "Workers put dialogues into their own words, and you get templates to train on."
        yield Step("Next, create a collection", why, "New collection", _to("campaigns.new"))
    if not any(job.active for job in jobs):
        yield from _about_training(datasets, real, [run for run in runs if not run.rehearsal])
    shared = Counter(run.record.dataset_fingerprint for run in runs if not run.rehearsal)
    if not studies and max(shared.values(), default=0) > 1:
        why = "People chat with two of your agents, without knowing which is which."
        yield Step("Test your agents with people", why, "New study", _to("studies.new"))


def _about_money(launch: Launch) -> Iterator[Step]:
    summary, part = statements.summary(launch), launch.campaign
    url, name = _to("payments.listing", campaign_id=part.id), f"“{part.name}”, {part.kind}"
    if launch.problem:
        yield Step(f"Recruiting is held up in {name}", launch.problem, "Look", url)
    if summary.problems:
        why = f"Payments that wait for your decision: {summary.problems:,}."
        yield Step(f"Decide on payments in {name}", why, "Decide", url)
    if launch.by_hand and summary.owed_cents:
        why = f"You owe {summary.figures['Owed']} to people who came through links."
        yield Step(f"Pay the workers of {name}", why, "Pay", url)
    if halted := summary.halted:
        yield Step(f"Raise the budget of {name}", halted, "Raise it", url)


def _about_job(job: Job) -> Step | None:
    url = _to("jobs.show", job_id=job.id)
    if job.state is JobState.FAILED:
        return Step(f"Training “{job.name}” failed", job.message or "", "Look", url)
    why = "You can leave it; it goes on without you."
    return Step(f"“{job.name}” is in training", why, "Follow it", url) if job.active else None


def _about_recruiting(campaign: Campaign) -> Iterator[Step]:
    if campaign.launch is None:
        why = "It is a draft. Preview it as a worker, rehearse it, and then launch it."
        url = _to("campaigns.show", campaign_id=campaign.id)
        what = kind_of(campaign).called
        yield Step(f"Launch the {what} “{campaign.name}”", why, "Open the draft", url)
        return
    for part in campaign.parts:
        launch = part.launch
        by_link = launch and launch.by_hand and part.state is CampaignState.OPEN
        if launch is None and tasks_wanted(part):
            why = "Sentences are waiting for votes, and nobody can give them yet."
            url = _to("launch.plan", campaign_id=part.id)
            yield Step(f"Launch validation for “{part.name}”", why, "Launch", url)
        elif launch and by_link and not invites_of(launch) and tasks_wanted(part):
            why = f"Its {part.kind} campaign is open, but nobody has a link."
            url = _to("launch.links", campaign_id=part.id)
            yield Step(f"Invite people to “{part.name}”", why, "Invite", url)


def _about_collection(campaign: Campaign, funnel: Funnel) -> Iterator[Step]:
    yield from _about_recruiting(campaign)
    if funnel.doubtful:
        why = f"Accepted, but not templates until you mark their values: {funnel.doubtful:,}."
        url = _to("sentences.listing", campaign_id=campaign.id, view="doubtful")
        yield Step(f"Review sentences in “{campaign.name}”", why, "Review", url)


def _about_study(study: Study) -> Iterator[Step]:
    name = study.campaign.name
    yield from _about_recruiting(study.campaign)
    if misread := count_waiting(study):
        why = f"Turns that an agent misread, from which the next can learn: {misread:,}."
        url = _to("misread.listing", campaign_id=study.id)
        yield Step(f"Correct what was misread in “{name}”", why, "Look", url)
    if study.campaign.state is CampaignState.OPEN and count_finished(study) >= study.dialogues:
        url = _to("study_results.show", campaign_id=study.id)
        yield Step(f"Read the results of “{name}”", "All its dialogues are in.", "Results", url)


def _about_training(
    datasets: list[StoredDataset], collections: list[tuple[Campaign, Funnel]], runs: list[StoredRun]
) -> Iterator[Step]:
    names = {dataset.fingerprint: dataset.name for dataset in datasets}
    taught = {
        names.get(run.record.dataset_fingerprint) for run in runs if run.record.collected_templates
    }
    for campaign, funnel in collections:
        if funnel.templates and campaign.dataset.name not in taught:
            why = f"No agent has learned from its {counted(funnel.templates, 'template')} yet."
            url = _to("runs.new", dataset=campaign.dataset.fingerprint)
            yield Step(f"Train on “{campaign.name}”", why, "Train", url)
            return
    if datasets and len(runs) < 2:
        why = "A study compares two." if runs else "Starter templates are enough for a first chat."
        title = "Train a second agent" if runs else "Train a first agent"
        yield Step(title, why, "Train", _to("runs.new"))


def _to(endpoint: str, **values: Any) -> str:
    return url_for(f"dashboard.{endpoint}", **values)
