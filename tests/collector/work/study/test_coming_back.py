"""Chats and questionnaires that are left open, or answered twice."""

from collector.models.studies import Dialogue, StudyTurn
from collector.models.workers import PlaceState, Submission
from tests.collector.people import rows
from tests.collector.work.study.people import expire_leases, meet


def test_a_questionnaire_that_is_left_open_is_counted_once_and_kept(
    app, open_study, join, stay_away
):
    campaign = open_study(questionnaire=True, dialogues=4)
    ann = meet(app, join(campaign, "ann"), "rule-agent").play()
    assert "Task 1 of 2" in ann.text
    stay_away()
    join(campaign, "bob")
    ann.send(**{"rating:1": "4", "comment": "slow but right"})
    assert "Task 2 of 2" in ann.text
    step = meet(app, ann, "rule-agent").play().field("step")
    assert rows(app, Submission)[0].state is PlaceState.COMPLETE
    assert "How was that chat?" in ann.reload().text
    assert "Tasks done: 2. You picked the right restaurant in 2" in ann.send(comment="fine").text
    assert (
        "saved “fine”" in ann.send(step=step, comment="very good").text and "very good" in ann.text
    )
    own = rows(app, Dialogue, worker_id=ann.worker_id)
    assert [(each.comment, list(each.ratings.values())) for each in own] == [
        ("slow but right", [4]),
        ("fine", []),
    ]


def test_a_chat_goes_on_after_a_pause_and_shows_a_second_tabs_message(app, open_study, join):
    ann = meet(app, join(open_study(), "ann"), "rule-agent").send()
    step = ann.field("step")
    expire_leases(app)
    assert "not saved" not in ann.send(text="Thai food").send(step=step, text="Thai food").text
    assert "saved “Thai food” as your answer there" in ann.send(step=step, text="sushi").text
    assert "not saved:sushi" in ann.text and ann.is_chatting
    assert [turn.text for turn in rows(app, StudyTurn)] == ["Thai food"]
    assert len(rows(app, Dialogue)) == 1 and rows(app, Submission)[0].worked == 0.5


def test_a_late_message_is_shown_with_the_true_reason_even_if_it_repeats_the_last(
    app, open_study, join
):
    campaign = open_study()
    ann = meet(app, join(campaign, "ann"), "rule-agent").begin("hm")
    expire_leases(app)
    join(campaign, "bob")
    assert "went to someone else while you were away, so this" in ann.send(text="hm").text
