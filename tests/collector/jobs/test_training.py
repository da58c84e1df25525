import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
import sqlalchemy as sa

from collector import library
from collector.core.database import db
from collector.dashboard.charts import axis
from collector.jobs import queue
from collector.models.jobs import Job, JobState
from collector.models.library import StoredDataset, StoredRun
from tests.collector.jobs.running import wait_for
from tests.collector.people import rows


@pytest.fixture
def train(app, researcher, sample_dataset):
    with app.app_context():
        library.add_dataset(sample_dataset.folder, "dataset")
        db.session.commit()
    return lambda **form: researcher.post("/runs/new", name="Agent", dataset="dataset", **form)


@pytest.fixture
def lessons(monkeypatch, sample_run, jobs_inline):
    """What each job hands to the trainer, which gives `sample_run` back."""
    given = []

    def train(dataset, out, settings, templates, progress, turns):
        given.append(([each.text for each in templates.templates] if templates else [], turns))
        shutil.copytree(sample_run.folder, out)
        return sample_run

    monkeypatch.setattr("trainer.training.train", train)
    monkeypatch.setattr("collector.jobs.training.MEASURED_DIALOGUES", 50)
    return given


def test_a_job_learns_from_real_sentences_unless_told_otherwise(
    app, collect, arrive, researcher, train, lessons
):
    assert "no rehearsal" in train(language="rehearsal").text
    for rehearsal in (False, True):
        campaign = collect(rehearsal=rehearsal, plain_acts=True)
        ann = arrive(campaign, "ann")
        ann.write(f"{'Pretend' if rehearsal else 'Truly'} {' and '.join(ann.values)}")
        researcher.post(f"/campaigns/{campaign.id}/sentences", verdict="accept", newest=9)
    for language in ("rehearsal", "collected", "starters"):
        train(language=language)
    first_words = [
        [text.split()[0] for text in [*templates, *(turn.text for turn in turns)]]
        for templates, turns in lessons
    ]
    assert first_words == [["Pretend"] * 2, ["Truly"] * 2, []]
    (run,) = rows(app, StoredRun)
    assert run.rehearsal and run.figures["dialogues"] == 50


def test_turns_about_a_facet_that_is_gone_are_left_out(
    app, collect, arrive, researcher, train, lessons
):
    ann = arrive(collect(plain_acts=True), "ann")
    ann.write_dialogue()
    researcher.post("/campaigns/1/sentences", verdict="accept", newest=99)
    train()
    facet = next(iter(lessons[0][1][0].acts))
    number = list(rows(app, StoredDataset)[0].outline).index(facet)
    researcher.post(f"/datasets/1/facets/{number}", label="gone", leave_out="on")
    assert "Turns left out" in train().text
    assert lessons[1][1] and not any(facet in turn.acts for turn in lessons[1][1])


def test_a_process_is_cancelled_resumed_and_killed(app, researcher, train, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    train()
    assert "waits for the training before it" in train(seed=1).text
    researcher.post("/jobs/2/cancel")
    wait_for(app, lambda job: job.stages)
    researcher.post("/jobs/1/cancel")
    wait_for(app, lambda job: job.state is JobState.CANCELLED)
    assert started[0].wait(60) == 0 and len(started) == 1

    researcher.post("/jobs/1/resume")
    os.kill(started[1].pid, signal.SIGKILL)
    assert "was killed" in wait_for(app, lambda job: job.state is JobState.FAILED).message
    assert "Training “Agent” failed" in researcher.get("/").text
    researcher.post("/jobs/1/discard")
    assert [job.id for job in rows(app, Job)] == [2] and not rows(app, StoredRun)


def test_the_server_loads_no_torch_to_start_a_job(app, train, tmp_path):
    script = """if True:
        import sys, collector.chores
        from collector.commands.common import open_app
        from collector.jobs import queue, settings, training
        queue.spawn = lambda job_id, attempt: None
        with open_app(sys.argv[1]).app_context():
            chosen = settings.TrainingSettings(name="Agent", dataset="dataset")
            training.start_training(chosen, "ann")
        sys.exit("torch" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "home"], check=True)
    assert rows(app, Job)[0].state is JobState.RUNNING


def test_a_silent_job_makes_way_for_the_next(app, train, jobs_held):
    train(), train(seed=1)
    with app.app_context():
        long_ago = time.time() - queue.SILENT_SECONDS - 1
        db.session.execute(sa.update(Job).filter_by(id=1).values(heartbeat_at=long_ago))
        queue.dispatch()
        assert queue.report(1, 1, state=JobState.DONE) is None  # too late
    assert [job.state for job in rows(app, Job)] == [JobState.FAILED, JobState.RUNNING]


def test_comparing_runs_and_going_on_to_a_study(app, agents, researcher, lessons):
    first, second, _ = rows(app, StoredRun)
    assert "Tick 2 to" in researcher.get(f"/runs/compare?runs={first.fingerprint}").text
    researcher.post("/runs/1/measure")
    both = f"runs={first.fingerprint}&runs={second.fingerprint}"
    page = researcher.get(f"/runs/compare?{both}")
    assert f"Success {rows(app, StoredRun)[0].figures['success_rate']:.1%}" in page.text
    assert "Measure it" in page.text and f"/studies/new?{both}" in page.html.replace("&amp;", "&")


@pytest.mark.parametrize("values", [[], [0], [3, 3], [-3.84, -3.12], [0.001, 950], [float("nan")]])
def test_an_axis_holds_its_values_between_few_ticks(values):
    found = axis(values)
    assert 2 <= len(found.ticks) <= 6
    assert all(0 <= found.share(value) <= 1 for value in values if value == value)
