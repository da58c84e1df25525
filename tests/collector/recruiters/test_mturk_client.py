from urllib.parse import parse_qsl, urlsplit

import pytest

from collector.recruiters.base import (
    Declined,
    NotRecruited,
    OutcomeUnknown,
    Posting,
    Standing,
    Terms,
    Visibility,
)
from collector.recruiters.mturk.client import MTurk

ENTRY = "https://study.example.org/a&b/<enter>"


def client_for(**audience):
    return MTurk(
        Terms(
            title="“Films” 🎬 电影",
            description="Write.",
            currency="USD",
            minutes=10,
            pay_cents=205,
            bonus_cents=1,
            completion_code="C0DE",
            entry_url=ENTRY,
            audience=audience,
        )
    )


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def submitted(mturk, client, worker):
    arrival = client.arrival(query_of(mturk.accept(worker)))
    mturk.submit(worker)
    return arrival


def test_the_sandbox_is_the_default():
    sandbox, live = client_for(), client_for(live=True)
    assert sandbox.endpoint == "https://mturk-requester-sandbox.us-east-1.amazonaws.com"
    assert sandbox.way_back("A").url == "https://workersandbox.mturk.com/mturk/externalSubmit"
    assert live.endpoint == "https://mturk-requester.us-east-1.amazonaws.com"
    assert live.way_back("A").url == "https://www.mturk.com/mturk/externalSubmit"


def test_fees_are_a_fifth_with_a_cent_at_least_and_more_for_masters(mturk):
    quote = client_for().quote()
    assert (quote.pay_fee_cents, quote.bonus_fee_cents, quote.funds_cents) == (41, 1, 1_000_000)
    assert client_for(masters=True).quote().pay_fee_cents == 52


def test_a_hit_carries_its_question_reward_and_qualifications(mturk):
    client = client_for(
        countries=["US", "CA"], min_approval_percent=95, min_approved=100, masters=True
    )
    hit = mturk.hits[client.post("token", 3, [], again=False)]
    assert (hit["url"], hit["Title"], hit["Reward"]) == (ENTRY, "“Films” 🎬 电影", "2.05")
    assert {test.pop("QualificationTypeId"): test for test in hit["QualificationRequirements"]} == {
        "00000000000000000040": {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [100]},
        "000000000000000000L0": {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [95]},
        "00000000000000000071": {
            "Comparator": "In",
            "LocaleValues": [{"Country": "US"}, {"Country": "CA"}],
        },
        "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6": {"Comparator": "Exists"},
    }


def test_a_hit_whose_reply_was_lost_is_found_after_its_token_has_lapsed(mturk):
    client = client_for()
    for number in range(6):
        client.post(f"older-{number}", 1, [], again=False)
    mturk.fail("CreateHIT", "lose")
    with pytest.raises(OutcomeUnknown):
        client.post("token", 3, [], again=False)
    mturk.tokens.clear()
    assert mturk.hits[client.post("token", 3, [], again=True)]["MaxAssignments"] == 3
    assert len(mturk.hits) == 7


def test_every_page_of_assignments_is_read_through_throttling(mturk):
    client = client_for()
    hit = client.post("token", 9, [], again=False)
    for number in range(9):
        submitted(mturk, client, f"A{number}")
    mturk.fail("ListAssignmentsForHIT", None, "throttle")
    found = {row.worker_id: row.standing for row in client.submissions(hit)}
    assert found == {f"A{number}": Standing.SUBMITTED for number in range(9)}


def test_a_hit_is_expired_and_extended(mturk):
    client = client_for()
    hit = client.post("token", 3, [], again=False)
    for visibility, places in [("paused", 0), ("open", 3), ("stopped", 0)]:
        client.show(hit, Visibility(visibility))
        assert mturk.free_places() == places


def test_approving_twice_succeeds_and_approving_rejected_work_does_not(mturk):
    client = client_for()
    client.post("token", 3, [], again=False)
    ann, bob = (submitted(mturk, client, worker).submission_id for worker in ("ANN", "ABOB"))
    client.approve(ann)
    client.approve(ann)
    client.reject(bob, "Nothing was written.", "")
    with pytest.raises(Declined):
        client.approve(bob)
    assert mturk.transfers == [("ANN", "pay", 205)]


def test_boto3_does_not_repeat_a_bonus_whose_reply_was_lost(mturk):
    client = client_for()
    client.post("token", 3, [], again=False)
    arrival = submitted(mturk, client, "ANN")
    mturk.fail("SendBonus", "lose")
    with pytest.raises(OutcomeUnknown):
        client.prepare_bonus(arrival, 115, "bonus").send()
    assert (mturk.calls.count("SendBonus"), client.bonuses(arrival.submission_id)) == (1, [115])


def test_an_arrival_needs_our_hit_and_the_allowed_site(mturk):
    client = client_for()
    posting = Posting(client.post("token", 3, [], again=False), 3)
    assert client.arrival(query_of(mturk.preview())) is None
    query = query_of(mturk.accept("ANN"))
    client.verify(query, [posting])
    with pytest.raises(NotRecruited):
        client.verify(query | {"hitId": "OTHER"}, [posting])
    for site in ("", "https://example.org", f"{mturk.site}.example.org", f"{mturk.site}/x"):
        with pytest.raises(NotRecruited):
            client.arrival(query | {"turkSubmitTo": site})
