import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.payments import PaymentState
from collector.models.workers import Submission
from collector.payments import invites
from collector.sentences import standing
from collector.workers.erasure import erase
from collector.workers.identities import workers_named
from tests.collector.people import rows

UNPAID = {"pay": "", "bonus": "", "budget": ""}


@pytest.fixture
def lab(link_lab):
    return link_lab


def test_a_personal_link_resumes_and_then_shows_its_code_and_its_limit(lab):
    lab.launch()
    link = lab.invite("Ann")
    assert lab.invite(" ANN ") == link
    assert lab.visit(link).status_code == 200 and not rows(lab.app, Submission)
    ann = lab.join(link)
    assert lab.join(link).url == ann.url
    page = ann.work()
    refusal = lab.knock(link).text
    code = lab.payment("ann").reference
    assert code in page and code in refusal and "reached your limit" in refusal


def test_nothing_available_is_not_the_same_as_a_limit(lab):
    lab.launch(dialogues=1, **UNPAID)
    first = lab.join(lab.invite("ann")).get_ready()
    assert "nothing available" in lab.knock(lab.invite("bo")).text
    first.leave()
    assert lab.join(lab.invite("bo")).get_ready().has_task


def test_what_is_owed_is_listed_until_it_is_marked_as_paid(lab):
    lab.launch()
    lab.join(lab.invite("ann")).work()
    lab.rounds(1)
    assert (lab.payment("ann").due_cents, lab.books().spent_cents) == (250, 0)
    lab.decide("ann", "mark-paid")
    lab.paid_by_hand = 250
    assert (lab.payment("ann").due_cents, lab.books().spent_cents) == (0, 250)


def test_leaving_early_earns_a_share_of_the_pay(lab):
    lab.launch(bundle_size=3)
    assert lab.way_back in lab.join(lab.invite("ann")).get_ready().write_dialogue().leave()
    lab.rounds(1)
    assert lab.payment("ann").due_cents == 67


def test_a_burst_on_an_open_link_cannot_pass_the_budget(lab):
    lab.launch(budget="7.60")
    link = lab.invite()
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda number: lab.knock(link, f"guest {number}"), range(16)))
    assert sorted(reply.status_code for reply in replies) == [303] * 3 + [422] * 13
    assert all("study is full" in reply.text for reply in replies if reply.status_code == 422)


def test_a_personal_link_keeps_its_place_from_guests_until_it_is_revoked(lab):
    lab.launch(budget="2.50")
    personal, anyone = lab.invite("ann"), lab.invite()
    with pytest.raises(Refused, match="runs out at 'bo'"):
        lab.invite("bo")
    assert "study is full" in lab.knock(anyone, "guest").text
    with lab.transaction() as launch:
        invites.revoke(invites.invites_of(launch)[0])
    assert lab.visit(personal).status_code == 404
    assert "give a name" in lab.knock(anyone).text
    assert lab.knock(anyone, "guest").status_code == 303


def test_the_place_of_a_guest_who_went_away_is_freed(lab):
    lab.launch(budget="2.50")
    lab.join(lab.invite(), name="guest")
    lab.wait(hours=2)
    lab.rounds(1)
    assert (lab.payment("guest").state, lab.books().reserved_cents) == (PaymentState.VOID, 0)


def test_stopping_turns_new_people_away_and_lets_the_rest_finish(lab):
    lab.launch()
    ann, late = lab.join(lab.invite("ann")), lab.invite("bo")
    lab.set_state("closed")
    lab.rounds(1)
    assert "not taking new participants" in lab.knock(late).text
    assert lab.way_back in ann.work()
    lab.rounds(1)
    assert lab.payment("ann").due_cents == lab.books().reserved_cents == 250


@pytest.mark.parametrize(("terms", "payee"), [({}, "ann"), (UNPAID, "erased")])
def test_erasure_leaves_a_name_only_where_money_is_involved(lab, terms, payee):
    lab.launch(**terms)
    lab.join(lab.invite("ann")).work()
    with lab.transaction():
        erase(*workers_named("ann"))
    assert [payment.payee for payment in lab.payments()] == [payee]


def test_validators_need_personal_links_and_never_meet_their_own_sentences(lab):
    lab.launch(**UNPAID)
    lab.join(lab.invite("ann")).work()
    lab.launch(lab.campaign.validation, **UNPAID)
    with pytest.raises(Refused, match="personal links"):
        lab.invite()
    assert "on its way" in lab.knock(lab.invite("Ann")).text
    assert lab.join(lab.invite("bo")).get_ready().has_task


@pytest.mark.parametrize(("name", "again"), [("émile", "E\u0301MILE "), ("иван", "Иван")])
def test_a_guest_has_one_place_however_they_type_their_name(lab, name, again):
    lab.launch(bundle_size=2)
    link = lab.invite()
    guest = lab.join(link, name).get_ready().write()
    assert "has a place already" in lab.knock(link, again).text
    guest.leave()
    assert "has a place already" in lab.knock(link, again).text
    guest.resume().work()
    assert "has a place already" in lab.knock(link, again).text
    assert [(each.payee, each.due_cents) for each in lab.rounds(1).payments()] == [(name, 250)]


def test_a_guests_form_gives_one_place_however_often_it_is_sent(lab):
    lab.launch(**UNPAID)
    link = lab.invite()
    tickets = [re.search(r'"ticket" value="(.*?)"', lab.visit(link).text)[1] for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(lambda _: lab.knock(link, ticket=tickets[0]).location, range(4)))
    assert len(pages) == 1 and lab.knock(link, ticket=tickets[1]).location not in pages


def test_a_blocked_worker_is_not_invited_and_unused_links_are_pointed_out(lab, researcher):
    lab.launch(budget="5")
    lab.join(lab.invite("ann"))
    with lab.transaction() as launch:
        standing.stop(*workers_named("ann"), "a test")
    with (
        pytest.raises(Refused, match="Blocked, and so not invited: ann"),
        lab.transaction() as launch,
    ):
        invites.invite_people(launch, ["bo", "Ann"])
    assert "held by" not in researcher.get(f"/campaigns/{lab.campaign.id}").text
    lab.invite("bo")
    for page in (
        "/",
        *(f"/campaigns/{lab.campaign.id}{tab}" for tab in ("", "/links", "/payments")),
    ):
        assert "held by 1 unused personal link" in researcher.get(page).text, page


def test_a_damaged_payment_still_holds_its_name(link_lab):
    lab = link_lab
    lab.launch()
    link = lab.invite()
    lab.join(link, "ann").work()
    for state in ("lost", "owed"):
        with lab.rounds(1).transaction():
            db.session.execute(sa.text(f"UPDATE payment SET state = '{state}'"))
        assert lab.knock(link, "Ann").status_code == 422
