"""The import of old MTurk results."""

import csv
import json

import pytest

from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.models.workers import Worker
from tests.collector.people import rows


@pytest.fixture
def batch(tmp_path, sample_dataset):
    cuisine = sample_dataset.catalog.ontology.facet("cuisine").values[0]
    path = tmp_path / "Batch_1_batch_results.csv"
    path.write_text(
        "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.kind,Input.food,Answer.say,Answer.note,"
        "Approve,Reject\n"
        f'H1,S1,ANN,Approved,Cuisine,{cuisine.upper()},"Some “{cuisine}”,\nplease",{{}}\n'
        "H2,S2,ANN,Submitted,cuisine,don't know,Anything goes,{}\n"
        f"H1,S3,ABE,Rejected,cuisine,{cuisine},asdf,{{}}\n"
        "H3,S4,ABE,Approved,cuisine,Martian,Martian food,{}\n"
        f"H1,S5,AMY,Approved,cuisine,{cuisine},{{}},{{}}\n",
        encoding="utf-8",
    )
    return path, cuisine


@pytest.mark.parametrize("mapping", ["--inform cuisine=Input.food", "--facet-and-value kind food"])
def test_old_mturk_results_are_imported_once_for_validation(link_lab, run, batch, arrive, mapping):
    campaign, (path, cuisine) = link_lab.draft(), batch
    command = f"campaign import-mturk {campaign.id} --text Answer.say {mapping} --json"
    first, second = run(command, path), run(command, path)
    counts = {"added": 2, "already_there": 0, "rejected_on_mturk": 1, "unusable": 2}
    assert json.loads(first.stdout) == counts
    assert json.loads(second.stdout) == counts | {"added": 0, "already_there": 2}
    assert "row 5: the dataset has no cuisine 'Martian'" in first.stderr
    said, indifferent = rows(link_lab.app, Sentence)
    assert (said.text, said.turn.inform) == (f"Some “{cuisine}”, please", {"cuisine": cuisine})
    assert indifferent.turn.dontknow == ["cuisine"]
    (author,) = rows(link_lab.app, Worker, platform="mturk", external_id="ANN")
    assert len(rows(link_lab.app, Task, author_id=author.id)) == 2
    assert arrive(campaign.validation, "validator").sentence == said.text


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ("", "--text; found Answer.say, Answer.note"),
        ("--text say", "--inform FACET=COLUMN"),
        ("--text say --inform mood=food", "no facet 'mood'"),
        ("--text say --inform cuisine=drink", "no column is named 'drink'"),
        ("--text say --inform cuisine=kind", "row 2: the dataset has no cuisine 'Cuisine'"),
    ],
)
def test_a_wrong_mapping_is_explained_and_imports_nothing(link_lab, run, batch, mapping, cause):
    command = f"campaign import-mturk {link_lab.draft().id} {mapping}"
    assert cause in run(command, batch[0], fails=True).stderr
    assert not rows(link_lab.app, Sentence)


def test_a_sentence_is_taken_from_a_form_that_was_saved_as_json(app, collect, run, tmp_path):
    campaign, path = collect(), tmp_path / "batch.csv"

    def load(answers, *options, fails=False):
        with path.open("w", encoding="utf-8", newline="") as file:
            lines = [["WorkerId", "Input.cuisine", "Answer.taskAnswers"]]
            csv.writer(file).writerows(lines + [["ANN", "Thai", each] for each in answers])
        return run("campaign import-mturk", campaign.id, path, *options, fails=fails)

    one = json.dumps([{"sentence": 'Thai "à la" night', "sure": {"on": True}}])
    said = load([one, '[{"sentence": "cut', "{}"]).stderr
    assert "row 3: Answer.taskAnswers does not hold" in said and "row 4: the sentence is" in said
    load([one], "--text", "Answer.taskAnswers")
    two = json.dumps([{"sentence": "Thai, please", "feedback": "Nice task"}])
    assert "--text; found Answer.sentence, Answer.feedback" in load([two], fails=True).stderr
    load([two], "--text", "sentence")
    assert [each.text for each in rows(app, Sentence)] == ['Thai "à la" night', "Thai, please"]
