import json

import pytest
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

from trainer.evaluation.variety import variety
from trainer.language.turns import Turn


def wanting(text, value, marked=True):
    span = text.find(value), text.find(value) + len(value)
    return Turn(text=text, inform={"food": value}, spans={"food": span} if marked else {})


def test_distinct_n_stays_within_sentences_and_ignores_case():
    found = variety([Turn(text="No, no no!"), Turn(text="no thanks"), Turn(text="?")])
    assert (found.sentences, found.words) == (2, 5)
    assert found.distinct == {"1": 2 / 5, "2": 2 / 3, "3": 1}
    assert found.overlap == {} and variety([Turn(text="hi")]).distinct["2"] is None


def test_overlap_is_that_of_the_wordings_without_their_values():
    found = variety([wanting("I want Thai food", "Thai"), wanting("I want some sushi", "sushi")])
    one, other = "i want X food", "i want some X"
    bleus = [sacrebleu.sentence_bleu(a, [b]).score / 100 for a, b in ((one, other), (other, one))]
    assert found.overlap == pytest.approx(
        {"bleu": sum(bleus) / 2, "rouge_1": 3 / 4, "rouge_2": 1 / 3, "rouge_l": 3 / 4}
    )


def test_rouge_is_that_of_googles_library(rng):
    names = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}
    scorer = RougeScorer(list(names.values()))
    for _ in range(200):
        texts = {" ".join(rng.choice(["a", "b", "no", "yes"], rng.integers(1, 9))) for _ in "ab"}
        if len(texts) == 2:
            found = variety(Turn(text=text, dontknow=["food"]) for text in texts).overlap
            for ours, theirs in names.items():
                assert found[ours] == pytest.approx(scorer.score(*texts)[theirs].fmeasure)


def test_only_sentences_of_one_schema_are_compared():
    turns = [wanting("Thai", "Thai"), wanting("sushi!", "sushi")]
    turns += [wanting("sure", "yes", False), wanting("nope", "no", False)]
    turns += [Turn(text="Thai", exclude={"food": "Thai"}, spans={"food": (0, 4)})]
    found = variety(turns)
    (only,) = found.schemas
    assert (only.schema, only.sentences, only.wordings) == ("inform(food)", 2, 1)
    assert set(found.overlap.values()) == {1}


def test_other_alphabets_count():
    found = variety(Turn(text=text, dontknow=["food"]) for text in ("мне всё равно", "всё равно"))
    assert found.overlap["rouge_l"] == pytest.approx(0.8)
    assert variety([Turn(text="हिन्दी फ़िल्म")]).words == 2


def test_overlap_does_not_grow_with_the_number_of_paraphrases(rng):
    turns = [
        Turn(text=" ".join(map(str, rng.integers(30, size=5))), dontknow=["a"]) for _ in range(400)
    ]
    few, many = variety(turns[:40]).overlap, variety(turns).overlap
    assert few == pytest.approx(many, abs=0.04)


def test_the_command(trainer, tmp_path):
    file = tmp_path / "turns.jsonl"
    file.write_text("\n".join(wanting(f"{v} please", v).model_dump_json() for v in ("a", "b")))
    assert json.loads(trainer("variety", file, "--json"))["distinct"]["1"] == 0.75
    assert "sentences 2, wordings 1" in trainer("variety", file)
    file.write_text("")
    assert "no turn has a word" in trainer("variety", file, fails=True)
