import json

import pytest
from click.testing import CliRunner

from collector.__main__ import main
from collector.models.campaigns import Campaign
from collector.models.jobs import Job
from collector.models.sentences import Sentence, Status
from collector.models.studies import Dialogue, Stage
from collector.models.tasks import Task
from collector.models.workers import Submission, Worker
from tests.collector.people import rows

pytestmark = pytest.mark.usefixtures("jobs_inline")


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setattr("collector.jobs.rehearsing.WORKERS", 2)


def test_a_real_collection_is_rehearsed_in_a_copy(app, collect, researcher):
    real = collect(dialogues_per_bundle=1, gold_per_bundle=2)
    before = [(task.content, task.open_slots) for task in rows(app, Task, campaign_id=real.id)]
    assert "to the last page" in researcher.post(f"/campaigns/{real.id}/rehearse").text

    (job,), sentences = rows(app, Job), rows(app, Sentence)
    assert {sentence.campaign_id for sentence in sentences} == {job.campaign_id} != {real.id}
    assert Status.TEMPLATE in {sentence.status for sentence in sentences}
    assert not rows(app, Sentence, status=Status.PENDING)
    assert all(worker.rehearsal and worker.scripted for worker in rows(app, Worker))
    assert all(each.consent_version and each.finished_at for each in rows(app, Submission))
    assert before == [(t.content, t.open_slots) for t in rows(app, Task, campaign_id=real.id)]
    assert researcher.get(f"/campaigns/{real.id}/export/sentences.jsonl").html == ""


def test_a_study_is_rehearsed(app, open_study, researcher):
    study = open_study(draft=True, questionnaire=True)
    researcher.post(f"/campaigns/{study.id}/rehearse")
    dialogues = rows(app, Dialogue)
    assert len(dialogues) == 4 and all(len(dialogue.ratings) == 3 for dialogue in dialogues)
    assert Stage.FOUND in {dialogue.stage for dialogue in dialogues}
    assert rows(app, Campaign, id=study.id)[0].state == "draft"
    assert "Dialogues0 of 12" in researcher.get(f"/campaigns/{study.id}").text


def test_a_broken_page_fails_the_rehearsal(app, collect, researcher, monkeypatch):
    monkeypatch.setattr(
        "collector.work.paraphrase.kind.Writer.answer", lambda *_: {"words": "hello"}
    )
    assert "has no field 'words'" in researcher.post(f"/campaigns/{collect().id}/rehearse").text
    assert rows(app, Job)[0].state == "failed"


def test_by_command_with_weighted_votes(app, collect, tmp_path):
    campaign = collect(dialogues=1, rehearsal=True, rule="weighted")
    arguments = ["campaign", "rehearse", str(campaign.id), "--json", "--home", tmp_path / "home"]
    result = CliRunner().invoke(main, arguments)
    assert json.loads(result.stdout).items() >= {"state": "done", "campaign": campaign.id}.items()
    assert rows(app, Sentence) and not rows(app, Sentence, status=Status.PENDING)
