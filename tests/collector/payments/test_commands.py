"""A campaign's steps as commands."""

import json
import os
import subprocess
import sys

from collector.models.payments import Launch
from tests.collector.payments.lab import PUBLIC_URL
from tests.collector.people import rows
from tests.standins.prolific import PROJECT

PROLIFIC = f"--recruiter prolific --project {PROJECT} --pay 2 --bonus 0.50 --budget 7"


def test_a_campaign_is_launched_paid_and_stopped_without_a_server(prolific_lab, run, tmp_path):
    lab = prolific_lab
    campaign = lab.draft().id
    assert "$6.68" in run(f"campaign launch {campaign} {PROLIFIC}", input="n\n", fails=True).stdout
    assert not rows(lab.app, Launch)
    figures = json.loads(run(f"campaign launch {campaign} {PROLIFIC} --yes --json").stdout)
    assert figures["public_address"] == PUBLIC_URL
    run("payments run")
    lab.complete("ANN")
    run("payments run")
    assert lab.platform.paid("ANN") == [("pay", 200), ("bonus", 50)]
    lab.platform.fail("move_study", "refuse")
    assert "may not know yet" in run(f"campaign pause {campaign}", fails=True).stderr
    run(f"campaign stop {campaign}")
    assert lab.platform.study["status"] == "COMPLETED"
    run("export payments --out", tmp_path / "paid.jsonl")
    row = json.loads((tmp_path / "paid.jsonl").read_text(encoding="utf-8"))
    assert (row["worker"], row["paid"], row["fees"], row["owed"]) == ("ANN", "2.50", "0.84", "0.00")


def test_link_workers_are_invited_listed_in_any_locale_and_marked_as_paid(link_lab, run):
    lab = link_lab
    lab.launch()
    links = json.loads(run(f"campaign invite {lab.campaign.id} --json “李”🎬").stdout)
    lab.join(links["“李”🎬"]).work()
    command = [sys.executable, "-m", "collector", "payments", "list", str(lab.campaign.id)]
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    listed = subprocess.check_output(command, env=os.environ | locale).decode()
    assert "“李”🎬" in listed and "owed      $2.50" in listed
    run(f"payments decide mark-paid {lab.payment('“李”🎬').id}")
    lab.paid_by_hand = 250
