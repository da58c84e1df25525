"""MTurk's crowd-form saves all its fields as JSON in one column."""

import csv
import json

from collector.models.sentences import Sentence
from tests.collector.people import rows
from tests.collector.test_faults import command, on_sqlite


@on_sqlite
def test_the_sentence_is_taken_from_inside_the_json(app, collect, tmp_path):
    campaign, path = collect(), tmp_path / "batch.csv"

    def run(answers, *options):
        with path.open("w", encoding="utf-8", newline="") as file:
            lines = [["WorkerId", "Input.cuisine", "Answer.taskAnswers"]]
            csv.writer(file).writerows(lines + [["ANN", "Thai", each] for each in answers])
        home = app.config["HOME"].folder
        return command("campaign", "import-mturk", campaign.id, path, *options, "--home", home)

    one = json.dumps([{"sentence": 'Thai "à la" night', "sure": {"on": True}}])
    said = run([one, '[{"sentence": "cut', "{}"]).stderr
    assert "row 3: Answer.taskAnswers does not hold" in said and "row 4: the sentence is" in said
    assert run([one], "--text", "Answer.taskAnswers").exit_code == 0
    two = json.dumps([{"sentence": "Thai, please", "feedback": "Nice task"}])
    assert "--text; found Answer.sentence, Answer.feedback" in run([two]).stderr
    assert run([two], "--text", "sentence").exit_code == 0
    assert [each.text for each in rows(app, Sentence)] == ['Thai "à la" night', "Thai, please"]
