import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from collector.recruiters.base import (
    Arrival,
    Declined,
    NotRecruited,
    OutcomeUnknown,
    PlatformError,
    Posting,
    Standing,
    Terms,
    Throttled,
    Visibility,
)
from collector.recruiters.prolific.client import Prolific
from tests.standins.prolific import PROJECT, TOKEN


def client_for(**audience):
    return Prolific(
        Terms(
            title="“Films” 🎬 电影",
            description="x<y & <b>z",
            currency="USD",
            minutes=10,
            pay_cents=200,
            bonus_cents=150,
            completion_code="C0DE",
            entry_url="https://study.example.org/enter/key",
            audience={"project": PROJECT, **audience},
        )
    )


def publish(client, places=3):
    posting = Posting(client.post("token", places, [], again=False), places)
    client.show(posting.id, Visibility.OPEN)
    return posting


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def test_a_quote_has_the_fees_that_prolific_calculates(prolific):
    quote = client_for().quote()
    assert (quote.pay_fee_cents, quote.bonus_fee_cents, quote.funds_cents) == (67, 50, 50_000)


def test_a_workspace_in_another_currency_is_refused(prolific):
    prolific.currency = "GBP"
    with pytest.raises(PlatformError, match="pays in GBP"):
        client_for().quote()


def test_a_study_is_published_paused_resumed_and_stopped(prolific):
    client = client_for(filter_set="fluent")
    posting = publish(client)
    assert prolific.study["name"] == "“Films” 🎬 电影"
    assert prolific.study["description"] == "<p>x&lt;y &amp; &lt;b&gt;z</p>"
    assert (prolific.study["reward"], prolific.study["filter_set_id"]) == (200, "fluent")
    for visibility, status in [("paused", "PAUSED"), ("open", "ACTIVE"), ("stopped", "COMPLETED")]:
        for _ in range(2):
            client.show(posting.id, Visibility(visibility))
            assert prolific.study["status"] == status


def test_a_draft_whose_reply_was_lost_is_found_beyond_the_first_page(prolific):
    client = client_for()
    prolific.studies = {str(n): {"id": str(n), "project": PROJECT} for n in range(150)}
    prolific.fail("create_study", "lose")
    with pytest.raises(OutcomeUnknown):
        client.post("token", 3, [], again=False)
    assert prolific.studies[client.post("token", 3, [], again=True)]["internal_name"] == "token"
    assert len(prolific.studies) == 151


def test_adding_the_same_places_twice_adds_them_once(prolific):
    client = client_for()
    first = publish(client)
    assert {client.post("more", 2, [first], again) for again in (False, True)} == {first.id}
    assert prolific.study["total_available_places"] == 5


def test_throttling_is_waited_out_but_not_for_ever(prolific):
    prolific.fail("get_project", "throttle", "throttle")
    assert client_for().quote().pay_fee_cents == 67
    prolific.fail("get_project", *["throttle"] * 4)
    with pytest.raises(Throttled):
        client_for().quote()


def test_a_bonus_is_sent_in_dollars_and_pays_again_if_repeated(prolific):
    client = client_for()
    publish(client)
    arrival = client.arrival(query_of(prolific.accept("ann")))
    bonus = client.prepare_bonus(arrival, 150, "token")
    assert (bonus.fee_cents, prolific.paid("ann")) == (50, [])
    bonus.send()
    bonus.send()
    assert client.bonuses(arrival.submission_id) == [150, 150]


def test_work_in_progress_cannot_be_approved(prolific):
    client = client_for()
    posting = publish(client)
    prolific.accept("ann")
    prolific.submission_of("ann")["status"] = "PROCESSING"
    (submission,) = client.submissions(posting.id)
    assert submission.standing is Standing.WORKING
    with pytest.raises(Declined, match="Not awaiting review"):
        client.approve(submission.id)


@pytest.mark.parametrize("name", ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"])
def test_an_arrival_must_match_a_submission(prolific, name):
    client = client_for()
    posting = publish(client)
    query = query_of(prolific.accept("ann"))
    assert client.arrival(query) == Arrival("ann", prolific.submission_of("ann")["id"])
    client.verify(query, [posting])
    with pytest.raises(NotRecruited):
        client.verify(query | {name: "other"}, [posting])
    with pytest.raises(NotRecruited):
        client.arrival(query | {name: "{{%" + name + "%}}"})


def test_a_signed_arrival_needs_no_call_and_an_expired_one_is_looked_up(prolific):
    client = client_for(signed_urls=True)
    posting = publish(client)
    url = prolific.accept("ann")
    client.verify(query_of(url), [posting])
    assert "get_submission" not in prolific.calls
    expired = prolific.sign(url, exp=time.time() - 1)
    client.verify(query_of(url) | {"prolific_token": expired}, [posting])
    assert "get_submission" in prolific.calls


@pytest.mark.parametrize(
    "fault",
    [
        {"key": "another"},
        {"exp": 1},
        {"iss": "https://example.org"},
        {"aud": "https://other.example.org/enter/key"},
        {"sub": "other"},
        {"prolific": {"PROLIFIC_PID": "bob"}},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_faulty_token_vouches_for_nobody(prolific, fault):
    client = client_for(signed_urls=True)
    posting = publish(client)
    url = prolific.accept("ann")
    prolific.give_up("ann")
    with pytest.raises(NotRecruited):
        client.verify(query_of(url) | {"prolific_token": prolific.sign(url, **fault)}, [posting])


@pytest.mark.parametrize("token", ["", f"{TOKEN}\nmore", f"{TOKEN}é", f"{TOKEN}-revoked"])
def test_a_bad_token_is_reported_without_being_shown(prolific, monkeypatch, token):
    monkeypatch.setenv("PROLIFIC_TOKEN", token)
    with pytest.raises(PlatformError, match=r"(?i)token") as failure:
        client_for().quote()
    assert TOKEN not in str(failure.value)
