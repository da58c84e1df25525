"""The command that tries a workspace, here the stand-in's."""

import json

import pytest
from click.testing import CliRunner

from collector.__main__ import main
from collector.payments.plan import read_plan
from tests.standins.prolific import PROJECT, TOKEN
from trainer.errors import InputError


@pytest.fixture
def check(prolific, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*options):
        command = ["payments", "check-prolific", "--project", PROJECT, *options]
        result = CliRunner().invoke(main, command)
        assert not result.exception or isinstance(result.exception, SystemExit)
        assert TOKEN not in result.output and not any(tmp_path.iterdir())
        assert "move_study" not in prolific.calls and not prolific.transfers
        return result

    return check


def failures(result):
    report = json.loads(result.stdout)
    assert result.exit_code == (not report["ok"])
    return [step["name"] for step in report["steps"] if not step["ok"]]


def test_a_sound_workspace_passes_and_keeps_no_draft(check, prolific):
    prolific.currency = "GBP"
    result = check()
    assert result.exit_code == 0 and "holds £500.00" in result.stdout
    assert "£10.00 costs £13.34" in result.stdout
    assert "create_study" in prolific.calls and not prolific.studies
    assert failures(check("--json", "--currency", "USD")) == ["currency"]


def test_the_step_that_fails_is_named_and_the_draft_goes_all_the_same(check, prolific, monkeypatch):
    for operation, fault, failed in [
        ("calculate_cost", "garble", ["fees"]),
        ("create_study", "refuse", ["draft"]),
        ("create_study", "lose", ["draft"]),
        ("get_study", "crash", ["draft"]),
        ("delete_study", "lose", []),
    ]:
        prolific.fail(operation, fault)
        assert failures(check("--json")) == failed and not prolific.studies
    monkeypatch.setenv("PROLIFIC_TOKEN", f"{TOKEN}-revoked")
    assert failures(check("--json")) == ["token"]


def test_a_draft_that_cannot_be_deleted_is_named(check, prolific):
    prolific.broken["delete_study", ""] = "crash"
    result = check()
    assert result.exit_code == 1 and f"({prolific.study['id']}) may still be" in result.stdout


def test_a_wrong_project_or_country_is_explained(check):
    assert "project's id alone" in check("--project", "projects/abc").stderr
    with pytest.raises(InputError, match=r"Countries: must be two-letter codes .* 'USA' is not"):
        read_plan({"countries": "ca, usa"})
