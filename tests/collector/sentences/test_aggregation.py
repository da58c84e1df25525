import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from collector.__main__ import main
from collector.sentences.aggregation import COLUMNS, aggregate, agreement


def run(*arguments):
    return CliRunner().invoke(main, ["aggregate", *map(str, arguments)])


def votes_of(*rows):
    return pd.DataFrame(rows, columns=list(COLUMNS))


def simulate(workers, votes_each, answers, guessers, questions=600):
    """A crowd in which a share of workers guess, and the others are right 70-95% of the time."""
    rng = np.random.default_rng(0)
    truth = rng.integers(answers, size=questions)
    skill = np.where(rng.random(workers) < guessers, 1 / answers, rng.uniform(0.7, 0.95, workers))
    question = np.repeat(np.arange(questions), votes_each)
    worker = np.concatenate([rng.choice(workers, votes_each, replace=False) for _ in truth])
    slip = rng.integers(1, answers, len(worker)) * (rng.random(len(worker)) > skill[worker])
    answer = (truth[question] + slip) % answers
    return pd.DataFrame({"question": question, "worker": worker, "answer": answer}), truth, skill


def majority_accuracy(votes, truth):
    return (pd.crosstab(votes["question"], votes["answer"]).idxmax(axis=1) == truth).mean()


@pytest.mark.parametrize(
    ("workers", "votes_each", "answers", "guessers", "gain"),
    [
        pytest.param(20, 5, 2, 0.4, 0.03, id="many votes a worker"),
        pytest.param(40, 5, 5, 0.4, 0.03, id="five answers"),
        pytest.param(100, 4, 80, 0.4, 0.03, id="too many answers for matrices"),
        pytest.param(900, 3, 2, 0.0, -0.01, id="two votes a worker"),
    ],
)
def test_simulated_crowds(workers, votes_each, answers, guessers, gain):
    votes, truth, _ = simulate(workers, votes_each, answers, guessers)
    result = aggregate(votes).answers
    accuracy = (result["answer"] == truth).mean()
    assert accuracy >= majority_accuracy(votes, truth) + gain
    assert result["confidence"].mean() == pytest.approx(accuracy, abs=0.04)


def test_reliability_follows_skill_and_the_order_of_rows_does_not_matter():
    votes, _, skill = simulate(12, 5, 3, 0.3, questions=300)
    result = aggregate(votes)
    assert result.reliability.to_numpy() == pytest.approx(skill, abs=0.12)
    backwards = aggregate(votes[::-1]).answers[::-1].reset_index(drop=True)
    pd.testing.assert_frame_equal(backwards, result.answers)


@pytest.mark.parametrize("answers", [["yes"], ["yes"] * 30 + ["no"], ["a", "b", "c"]])
@pytest.mark.parametrize("workers", [1, 3])
def test_unanimous_votes_stand(answers, workers):
    votes = votes_of(*[(q, w, answer) for q, answer in enumerate(answers) for w in range(workers)])
    result = aggregate(votes).answers
    assert result["answer"].tolist() == answers
    assert result["confidence"].between(0, 1).all()


def test_no_votes_give_no_answers():
    assert aggregate(votes_of()).answers.empty
    assert agreement(votes_of()).observed is None


def test_agreement_on_a_case_worked_out_on_paper():
    # Agreeing pairs, weighted by 1/(votes - 1): 3 + 1 + 0 of 8. By chance: (5*4 + 3*2) / (8*7).
    answers = {"q1": "aaa", "q2": "abb", "q3": "ab", "alone": "b"}
    votes = votes_of(*[(q, w, a) for q, given in answers.items() for w, a in enumerate(given)])
    assert agreement(votes).observed == pytest.approx(4 / 8)
    assert agreement(votes).alpha == pytest.approx((4 / 8 - 26 / 56) / (1 - 26 / 56))
    assert agreement(votes[:3]).alpha is None


def test_the_command_keeps_ids_and_writes_no_formula(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text(
        "Worker;Question;Answer\n"
        "a;007;no\na;007;yes\nb;007;YES\nc;007;yes\na;7;-1\nb;7;-1\na;=1+1;@x\nb;=1+1;@x\n"
    )
    result = run(path)
    lines = [line.rsplit(",", 1)[0] for line in result.stdout.splitlines()]
    assert lines == ["question,answer", "007,yes", "7,-1", "'=1+1,'@x"]
    assert "1 left out" in result.stderr
    document = json.loads(run(path, "--json", "--out", tmp_path / "out.csv").stdout)
    assert document["answers"][2]["question"] == "=1+1"
    assert document["agreement"] == {"observed": 1, "alpha": 1}
    assert (tmp_path / "out.csv").read_text() == result.stdout
    assert "would lose the votes" in run(path, "--out", path).stderr


def test_an_export_gives_the_apps_verdicts(tmp_path):
    def answers(table, name):
        path = tmp_path / name
        if name.endswith(".csv"):
            table.to_csv(path, sep=";", index=False)
        else:
            table.to_json(path, orient="records", lines=True)
        result = run(path)
        return [line.split(",")[1] for line in result.stdout.split()[1:]] or result.stderr

    votes = votes_of(*[(q, w, "no" if w > 1 else "yes") for q in range(3) for w in range(5)])
    votes["counted"] = votes["worker"] < 2
    assert answers(votes, "votes.csv") == answers(votes, "votes.jsonl") == ["yes"] * 3
    votes["app_verdict"] = votes["question"].map({0: "yes", 1: "no"})  # a researcher rejected 1
    assert answers(votes, "votes.csv") == answers(votes, "votes.jsonl") == ["yes", "no", "yes"]
    assert "none of its votes" in answers(votes.assign(counted=0), "votes.csv")
    assert "row 2: counted is 'perhaps'" in answers(votes.assign(counted="perhaps"), "votes.csv")


@pytest.mark.parametrize(("name", "dawid_skene"), [("rte", 743 / 800), ("duck", 97 / 108)])
def test_real_votes(real_data, name, dawid_skene):
    output = run(real_data / "votes" / name / "answer.csv").stdout
    truth = pd.read_csv(real_data / "votes" / name / "truth.csv")
    joined = truth.merge(pd.read_csv(io.StringIO(output)), how="left")
    assert (joined["answer"] == joined["truth"]).mean() >= dawid_skene
