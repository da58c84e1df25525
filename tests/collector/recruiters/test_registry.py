"""What follows from a recruiter's line in the registry, with the example as the new one."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import click
import pytest
from pydantic import Field

from collector.commands.launch import _recruiter_options
from collector.core.damage.finding import all_damage
from collector.models.payments import Launch, PaymentState
from collector.payments.plan import Plan, read_plan
from collector.recruiters.base import RecruiterSettings
from collector.recruiters.link import Link
from collector.recruiters.registry import RECRUITERS
from examples.own_recruiter import Pool
from tests.collector.dashboard.pages import filled, form_on, press
from tests.collector.people import rows

ROOT = Path(__file__).parents[3]
CLAIMS = "https://lab.example.org/claims"
WITH_POOL = """from collector.recruiters.registry import RECRUITERS
from examples.own_recruiter import Pool
RECRUITERS["pool"] = Pool
from collector.__main__ import main
main()"""


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setitem(RECRUITERS, "pool", Pool)


def test_the_example_is_launched_by_command_and_its_worker_is_paid(pool, link_lab, researcher):
    lab, campaign = link_lab, link_lab.draft().id
    options = f"--recruiter pool --claim-page {CLAIMS} --currency EUR --pay 2 --budget 10 --yes"
    subprocess.run(
        [sys.executable, "-c", WITH_POOL, "campaign", "launch", str(campaign), *options.split()],
        env=os.environ | {"FACETALK_HOME": str(lab.app.config["HOME"].folder)},
        cwd=ROOT,
        check=True,
    )
    last_page = lab.join(lab.invite("ann")).work()
    payment = lab.rounds(1).payment("ann")
    assert f'href="{CLAIMS}?code={payment.reference}"' in last_page
    assert "You are paid €2.00." in last_page and "Back to Lab Pool" in last_page

    page = f"/campaigns/{campaign}/payments"
    assert "Owed€2.00" in researcher.get(page).text
    assert "Spent€2.00" in researcher.post(f"{page}/mark-paid?payment={payment.id}").text
    assert lab.payment("ann").state is PaymentState.PAID
    lab.paid_by_hand = 200


def test_the_form_asks_for_the_examples_settings_and_keeps_its_rules(pool, link_lab, researcher):
    url = f"/campaigns/{link_lab.draft().id}/launch"
    assert "Where members claim their pay." in researcher.get(url).text
    form = {"recruiter": "pool", "claim_page": CLAIMS, "currency": "EUR", "pay": 2, "budget": 10}
    for changes, shown in [
        ({"recruiter": "other"}, "must be 'link', 'prolific', 'mturk' or 'pool'"),
        ({"pay": 1}, "below the minimum of €12.00 on Lab Pool"),
        ({"currency": "USD"}, "pays in EUR only"),
        ({"claim_page": ""}, "HTTPS address"),
        ({}, "Spend up to €8.00"),
    ]:
        assert shown in researcher.post(url, action="price", **form | changes).text


class CourseSettings(RecruiterSettings):
    credit: bool = Field(True, title="Give ECTS credit")
    term: Literal["spring", "autumn"] = "autumn"
    points: int = Field(3, description="For one bundle.")


class Course(Link):
    settings_class = CourseSettings


def test_the_form_shows_labels_defaults_and_choices(monkeypatch, link_lab, researcher):
    monkeypatch.setitem(RECRUITERS, "course", Course)
    form = form_on(researcher.get(f"/campaigns/{link_lab.draft().id}/launch"), "See the cost")
    assert "Give ECTS credit" in form.text and "None" not in form.text
    assert form.text.count("Use real money instead of the sandbox") == 1
    assert form.select_one("select[name=term]").text == "springautumn"
    start = filled(form)
    shown = [start.get(name) for name in ("credit", "term", "points", "min_approved", "live")]
    assert shown == ["on", "autumn", "3", "", None]

    unticked = start.getlist("credit")[1:]
    press(researcher, "See the cost", action="price", credit=unticked, term="spring")
    press(researcher, "Change the terms", action="change")
    press(researcher, "See the cost", action="price")
    agreed = form_on(researcher, "Launch").select_one("[name=confirmed]")["value"]
    press(researcher, "Launch", action="confirm", confirmed=agreed)
    stored = rows(link_lab.app, Launch)[0].terms.audience
    assert [stored[name] for name in CourseSettings.model_fields] == [False, "spring", 3]


def test_the_command_shows_labels_defaults_and_choices(monkeypatch):
    monkeypatch.setitem(RECRUITERS, "course", Course)
    launch = click.command()(_recruiter_options(lambda **given: read_plan(given).audience))
    manual = " ".join(launch.get_help(click.Context(launch)).split())
    assert "--credit / --no-credit Links: Give ECTS credit [default: on]" in manual
    assert "--term [spring|autumn] Links: Term [default: autumn]" in manual
    assert "None" not in manual and "--no-live" not in manual
    for words, expected in [
        ("", [True, "autumn", 3]),
        ("--no-credit --term spring --points 0", [False, "spring", 0]),
    ]:
        stored = launch(words.split(), standalone_mode=False)
        assert [stored[name] for name in CourseSettings.model_fields] == expected


def test_no_two_settings_share_a_name():
    names = [name for each in RECRUITERS.values() for name in each.settings_class.model_fields]
    assert len({*names, *Plan.model_fields}) == len(names) + len(Plan.model_fields)


def test_a_launch_stores_every_recruiters_settings(link_lab):
    link_lab.launch(project=" abc ", countries="us, ca", min_approved="5", masters="on")
    assert json.dumps(link_lab.books().stored_terms["audience"]) == (
        '{"project": "abc", "filter_set": "", "signed_urls": false, "live": false, "countries": '
        '["US", "CA"], "min_approval_percent": 0, "min_approved": 5, "masters": true}'
    )


def test_a_stored_setting_of_the_wrong_type_is_damage(link_lab):
    link_lab.launch()
    with link_lab.transaction() as launch:
        launch.stored_terms = launch.stored_terms | {"audience": {"live": "perhaps"}}
    with link_lab.app.app_context():
        assert [found.table for found in all_damage()] == ["launch"]
    link_lab.campaign = None  # its books cannot be checked
