import csv
import io
import json

import pytest
from click.testing import CliRunner

from collector import library
from collector.__main__ import main
from collector.core.database import db
from collector.core.errors import Refused
from collector.models.library import StoredRun
from collector.models.studies import Dialogue, Study, StudyTurn
from collector.models.workers import Worker
from collector.sentences import standing
from tests.collector.people import rows
from tests.collector.work.study.conftest import NAMES
from tests.collector.work.study.people import expire_leases, meet, secrets_of
from trainer.chat.interview import Interview
from trainer.common import storage
from trainer.core.run_record import KIND, RECORD

FORM = {"name": "Dinner", "contact": "the lab", "dialogues": 12, "simulated_dialogues": 200}


@pytest.fixture
def command(app):
    def run(*words):
        home = [] if words[0] == "size" else ["--home", app.config["HOME"].folder]
        return CliRunner().invoke(main, ["study", *map(str, [*words, *home])])

    return run


@pytest.fixture
def played(app, open_study, join, monkeypatch):
    """With the rule: found, missed, left, abandoned, incomplete, under way. Hastily: missed."""
    campaign = open_study(runs=NAMES[1:], dialogues=20, dialogues_per_worker=8)
    ann, bob = join(campaign, "ann@example.org"), join(campaign, "bob@example.org")
    meet(app, ann, "rule-agent").play()
    meet(app, bob, "rule-agent").play(well=False)
    meet(app, ann, "rule-agent").begin("=1+1 <b>").send(text="hm").send(action="leave")
    meet(app, bob, "hasty-agent").play(well=False)
    meet(app, ann, "rule-agent").begin("hello")
    with monkeypatch.context() as patch:
        patch.setattr(Interview, "reply", lambda *_: 1 / 0)
        meet(app, bob, "rule-agent").begin()
    expire_leases(app)
    meet(app, join(campaign, "cat@example.org"), "rule-agent").begin("hello")
    return ann, bob


def download(researcher, name):
    text = researcher.get(f"/studies/1/export/{name}").html
    if name.endswith(".csv"):
        return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))
    return [json.loads(line) for line in text.splitlines()]


def test_a_study_is_sized_and_created_on_its_page(app, agents, researcher):
    assert "New study" in researcher.get("/studies").text
    assert "10 points880110" in researcher.get("/studies/new").text
    runs = [run.fingerprint for run in rows(app, StoredRun)]
    researcher.post("/studies/new", action="size", difference="0.3", runs=runs)
    assert "30 points" in researcher.text and "with 3 agents" in researcher.text
    assert "Choose 2 to 6 runs" in researcher.post("/studies/new", runs=runs[:1], **FORM).text
    assert not rows(app, Study)
    assert "too few to detect" in researcher.post("/studies/new", runs=runs, **FORM).text
    assert "25 points" in researcher.get("/studies/1?difference=0.25").text
    assert "more than 1" in researcher.get("/studies/1?baseline=0.95").text
    for tab in ("results", "transcripts", "misread"):
        assert 'class="card empty"' in researcher.get(f"/studies/1/{tab}").html
    for page in ("", "/sentences", "/workers", "/payments", "/launch", "/preview"):
        for campaign in (1, 2):
            assert researcher.get(f"/campaigns/{campaign}{page}").response.status_code == 200
    assert researcher.get("/studies/2").response.status_code == 404


def test_a_study_is_sized_and_created_by_command(app, agents, command, tmp_path):
    assert json.loads(command("size", "--json").stdout) == {"dialogues": 880, "workers": 110}
    (tmp_path / "asked.txt").write_text("\ufeffIt was fun.\r\nIt was “quick”.\r\n", "utf-8")
    options = [f"--{name.replace('_', '-')}={value}" for name, value in FORM.items()]
    options += ["--questionnaire", "--questions", tmp_path / "asked.txt", "--list-length=10"]
    assert json.loads(command("create", *NAMES, *options, "--json").stdout)["study"] == 1
    (study,) = rows(app, Study)
    assert study.questions == ["It was fun.", "It was “quick”."]
    assert study.rewards == pytest.approx(range(30, 0, -3))
    assert list(json.loads(command("list", "--json").stdout)[0]["agents"]) == NAMES
    assert "named twice" in command("create", NAMES[0], NAMES[0], *options).stderr
    assert "no run 'nobody'" in command("create", NAMES[0], "nobody", *options).stderr
    assert "no study 2" in command("results", 2).stderr


def test_runs_on_different_datasets_cannot_be_compared(app, agents, command, sample_run, tmp_path):
    record = sample_run.record.model_copy(update={"dataset_fingerprint": "another"})
    with storage.writing_folder(tmp_path / "other", KIND) as draft:
        (draft / RECORD).write_text(record.model_dump_json())
    with app.app_context():
        library.add_run(tmp_path / "other", "other")
        db.session.commit()
    refusal = command("create", NAMES[0], "other", "--name=x", "--contact=y")
    assert refusal.exit_code == 1 and "different datasets" in refusal.stderr


def test_a_real_study_refuses_a_run_that_learned_from_a_rehearsal(app, agents, open_study):
    with app.app_context():
        library.find(StoredRun, NAMES[1]).rehearsal = True
        db.session.commit()
    with pytest.raises(Refused, match="rule-agent"):
        open_study()
    assert open_study(rehearsal=True).rehearsal


def test_results_score_each_ending_as_the_engine_would(app, played, command, researcher):
    table = [row for row in download(researcher, "dialogues.jsonl") if row["agent"] == "rule-agent"]
    ended = {row["ending"]: row for row in table}
    found, missed = ended["found"], ended["missed"]
    returns = {
        "found": 30 * (31 - found["rank"]) / 30 - (found["turns"] - 1),
        "missed": -10 - (missed["turns"] - 1),
        "left": -11,  # one question answered, and one not
        "abandoned": -10,
        "incomplete": None,
        "under way": None,
    }
    assert {ending: row["return"] for ending, row in ended.items()} == pytest.approx(returns)

    results = json.loads(command("results", 1, "--json").stdout)
    rule = {name: figure["mean"] for name, figure in results["agents"][0]["people"].items()}
    assert rule == pytest.approx(
        {
            "average_return": sum(filter(None, returns.values())) / 4,
            "average_turns": (found["turns"] + missed["turns"] + 2 + 1) / 4,
            "success_rate": 0.25,
            "listed_rate": 0.5,
            "average_rank": (found["rank"] + missed["rank"]) / 2,
            "left_rate": 0.5,
        }
    )
    assert results["comparisons"][0]["differences"]["success_rate"]["mean"] == -0.25
    assert "25.0%" in command("results", 1).stdout
    assert "25.0%" in researcher.get("/studies/1/results").text
    assert len(download(researcher, "results.csv")) > 24

    with app.app_context():
        standing.stop(db.session.get(Worker, played[1].worker_id), "blocked")
        db.session.commit()
    results = json.loads(command("results", 1, "--json").stdout)
    assert (results["dialogues"], results["left_out"]) == (3, 3)


def test_the_simulated_figures_are_those_of_evaluate(open_study, command, sample_run):
    open_study()
    simulated = json.loads(command("results", 1, "--json").stdout)["agents"][0]["simulated"]
    evaluated = sample_run.evaluate(dialogues=200)
    for name in ("success_rate", "average_turns", "average_return", "left_rate"):
        assert simulated[name]["mean"] == pytest.approx(evaluated[name])


def test_the_log_holds_each_turn_under_a_pseudonym(app, played, researcher, command, tmp_path):
    log, first = download(researcher, "log.jsonl"), download(researcher, "dialogues.jsonl")[0]
    opening, *_, last = [row for row in log if row["dialogue"] == first["dialogue"]]
    (cuisine,) = opening["understood"]["values"]["cuisine"]
    assert cuisine in opening["text"] and opening["belief"]["values"]["cuisine"][cuisine] > 0.5
    assert opening["action"].startswith("ask:") and opening["list"] is None
    assert opening["chances"][opening["action"]] == opening["probability"] == 1
    assert last["action"] == "recommend" and last["list"][first["rank"] - 1] == first["target"]

    assert command("export", 1, "log", "--out", tmp_path / "log.csv").exit_code == 0
    written = (tmp_path / "log.csv").read_text("utf-8")
    assert "example.org" not in written + str(first) and first["worker"] in written
    assert "'=1+1 <b>" in written


def test_transcripts_show_what_was_understood(app, played, researcher):
    (left,) = rows(app, Dialogue, stage="left")
    assert "=1+1 <b> / hm" in researcher.get("/studies/1/transcripts?ending=left").text
    assert "I would like" not in researcher.text
    assert "nothing not understood" in researcher.get(f"/studies/1/transcripts/{left.id}").text
    page = researcher.get("/studies/1/transcripts/1").text
    assert "Understood so far: cuisine: " in page and "target picked" in page


def test_a_pasted_message_is_flagged_and_still_answered(app, open_study, join, researcher):
    text = "I am seeking an establishment that serves Thai cuisine"
    join(open_study(), "ann").send().send(text=text, pasted=len(text), keystrokes=0)
    assert "54 characters pasted" in researcher.get("/studies/1/transcripts/1").text
    (turn,) = download(researcher, "log.jsonl")
    assert "pasted" in turn["flags"] and turn["action"]


def test_erasing_a_worker_removes_their_dialogues_and_corrections(app, played, researcher):
    ann, bob = played
    researcher.post("/studies/1/misread")
    researcher.post(f"/campaigns/1/workers/{ann.worker_id}/erase", confirmed="on")
    assert ann.worker_id not in {each.worker_id for each in rows(app, Dialogue)}
    assert secrets_of(app, bob)[0] and rows(app, StudyTurn)
    with app.app_context():
        tables = db.metadata.sorted_tables
        everything = str([db.session.execute(table.select()).all() for table in tables])
    assert "=1+1" not in everything and "ann@" not in everything
