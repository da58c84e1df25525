"""The researcher's pages: what is shown and refused before a launch, and the payments page."""

import csv
import io
import re
from html import unescape

from collector.core.database import db
from collector.models.accounts import AuditEntry
from collector.models.payments import Launch, PaymentState
from tests.collector.payments.lab import PUBLIC_URL, TERMS
from tests.collector.people import rows
from tests.standins.prolific import TOKEN

FORM = TERMS | {"recruiter": "prolific"}


def price(lab, researcher, **changes):
    url = f"/campaigns/{(lab.campaign or lab.draft()).id}/launch"
    return researcher.get(url).post(url, action="price", **FORM | changes)


def confirm(lab, researcher, **changes):
    url = f"/campaigns/{lab.campaign.id}/launch"
    form = FORM | {"confirmed": researcher.field("confirmed")} | changes
    return researcher.post(url, action="confirm", **form)


def test_even_a_few_sentences_need_two_validators(link_lab, researcher):
    url = f"/campaigns/{link_lab.draft(dialogues=1).validation_id}/launch"
    assert "People needed2" in researcher.get(url).post(url, action="price").text


def test_nothing_is_published_until_the_cost_is_confirmed(prolific_lab, researcher):
    lab = prolific_lab
    form = researcher.get(f"/campaigns/{lab.draft().id}/launch").text
    assert "MTurk's permanent closure for 2026-09-30, so use Prolific or links" in form
    shown = price(lab, researcher, budget="10").text
    for figure in ("$12.00, before any bonus", "Fees$0.84", "2 of the 4", "with fees$6.68"):
        assert figure in shown
    assert PUBLIC_URL in shown and "All of it would take $13.36" in shown
    assert confirm(lab, researcher, budget="10", confirmed="").response.status_code == 422
    assert not rows(lab.app, Launch)
    confirm(lab, researcher, budget="10")
    confirm(lab, researcher, budget="10", confirmed="USD-334-668-1000")  # the button, pressed twice
    lab.rounds(1)
    assert lab.platform.study["external_study_url"].startswith(f"{PUBLIC_URL}/arrive/")
    assert lab.platform.free_places() == 2
    assert [entry.action for entry in rows(lab.app, AuditEntry) if "Launched" in entry.action] == [
        f"Launched campaign {lab.campaign.id} on Prolific with $10.00"
    ]


def test_a_confirmation_does_not_cover_another_cost(prolific_lab, researcher):
    price(prolific_lab, researcher)
    assert "check these figures" in confirm(prolific_lab, researcher, pay="3").text
    assert not rows(prolific_lab.app, Launch)


def test_terms_that_may_not_be_published_are_refused_with_the_cause(prolific_lab, researcher):
    for changes, cause in [
        ({"pay": "1.33"}, "$7.98 an hour, below the minimum of $8.00 on Prolific. Pay $1.34"),
        ({"currency": "EUR"}, "GBP or USD only"),
        ({"currency": "GBP"}, "workspace pays in USD"),
        ({"budget": "3.33"}, "one place, which costs $3.34"),
        ({"pay": "1,500"}, "not an amount"),
        ({"pay": "£3"}, "'£3' is not in USD"),
        ({"minutes": "0"}, "minutes"),
        ({"project": ""}, "Name the Prolific project"),
        ({"project": "other"}, "No such project"),
        ({"recruiter": "mturk", "pay": ""}, "must be paid"),
    ]:
        page = price(prolific_lab, researcher, **changes)
        assert (page.response.status_code, cause in page.text) == (422, True), cause
    assert price(prolific_lab, researcher, pay="1.34").response.status_code == 200


def test_a_platform_needs_a_public_https_address(prolific_lab, researcher):
    hosts = [
        "localhost",
        "127.0.0.1",
        "[::1]",
        "192.168.1.4",
        "lab-pc",
        "lab.local",
        "[x",
        "a@b.org",
    ]
    for address in [None, "http://study.example.org", *(f"https://{host}" for host in hosts)]:
        prolific_lab.app.config["PUBLIC_URL"] = address
        assert "need a public HTTPS address" in price(prolific_lab, researcher).text, address


def test_a_rehearsal_spends_nothing(prolific_lab, researcher):
    prolific_lab.draft(rehearsal=True)
    assert "A rehearsal is unpaid" in price(prolific_lab, researcher).text


def test_workers_see_the_terms_before_they_consent(prolific_lab):
    prolific_lab.launch()
    page = prolific_lab.arrive("ANN").reload().text
    for term in ("About 10 minutes", "$2.00, even if", "$0.50 if you finish", "the lab"):
        assert term in page


def test_the_payments_page_puts_an_unknown_outcome_first_and_settles_it(prolific_lab, researcher):
    lab = prolific_lab
    lab.launch()
    lab.complete("ANN")
    lab.platform.fail("pay_bonuses", "drop")
    lab.rounds(1)
    lab.complete("ABE")
    lab.wait(hours=2)
    lab.rounds(1)
    assert "Payments that need you: 1" in researcher.get(f"/campaigns/{lab.campaign.id}").text
    url = f"/campaigns/{lab.campaign.id}/payments"
    page = researcher.get(url).text
    assert page.index("ANN outcome unknown") < page.index("ABE paid")
    lab.platform.transfers.append(("ANN", "bonus", 50))  # as the researcher finds on the platform
    decision = f"{url}/mark-paid?payment={lab.payment('ANN').id}"
    assert "Spent$6.68" in researcher.post(decision).text
    assert "Spent$6.68" in researcher.post(decision).text  # the button, pressed twice
    assert lab.payment("ANN").state is PaymentState.PAID


def test_link_workers_are_invited_and_marked_as_paid_together(link_lab, researcher):
    lab = link_lab
    lab.launch()
    page = researcher.post(f"/campaigns/{lab.campaign.id}/links", names="Ann\r\n\r\nBo\r\nann").text
    for link in re.findall(r"https://\S+", page):
        lab.join(link).work()
    page = researcher.get(f"/campaigns/{lab.campaign.id}/payments")
    assert "Owed$5.00" in page.text and "I have paid the 2 listed" in page.text
    everyone = unescape(re.search(r'action="([^"]*&amp;[^"]*)"', page.html)[1])
    assert "Owed$0.00" in researcher.post(everyone).text
    lab.paid_by_hand = 500


def test_the_payment_list_names_workers_and_holds_no_formula(link_lab, researcher):
    lab = link_lab
    lab.launch()
    lab.join(lab.invite(), name="=1+1 “Zoë” <b>").work()
    url = f"/campaigns/{lab.campaign.id}/payments"
    assert "=1+1 “Zoë” &lt;b&gt;" in researcher.get(f"{url}?find=zo").html
    assert "No payment has that" in researcher.get(f"{url}?find=%25").text
    listed = researcher.get(f"{url}/payments.csv").html.lstrip("\ufeff")
    (row,) = csv.DictReader(io.StringIO(listed))
    assert (row["worker"], row["owed"], row["paid"]) == ("'=1+1 “Zoë” <b>", "2.50", "0.00")
    assert "w-" not in listed


def test_the_token_stays_out_of_the_database_log_and_exports(prolific_lab, researcher, caplog):
    lab = prolific_lab
    caplog.set_level("INFO")
    lab.launch()
    lab.complete("ANN")
    lab.platform.fail("pay_bonuses", "refuse", "drop")
    lab.rounds(2)
    url = f"/campaigns/{lab.campaign.id}/payments"
    shown = [researcher.get(url + path).html for path in ("", "/payments.csv", "/ledger.jsonl")]
    with lab.app.app_context():
        stored = str(
            [db.session.execute(table.select()).all() for table in db.metadata.sorted_tables]
        )
    assert "ANN" in stored and "api/v1" in caplog.text
    assert TOKEN not in "".join([*shown, stored, caplog.text])
