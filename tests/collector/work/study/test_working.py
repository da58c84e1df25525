import re
import threading
from collections import Counter

import pytest

from collector.app import create_app
from collector.library import agents as loaded_agents
from collector.models.library import StoredRun
from collector.models.studies import Dialogue, Stage, StudyTurn
from collector.models.tasks import Task
from collector.models.workers import PlaceState, Submission
from collector.work.study.targets import shown_of
from tests.collector.people import rows
from tests.collector.work.study.conftest import NAMES
from tests.collector.work.study.people import answer_to, expire_leases, meet, secrets_of
from trainer.chat.interview import Interview
from trainer.data.dataset import Split


def fail(*_):
    raise TimeoutError


def test_a_worker_sees_a_test_pair_as_its_history_and_then_its_facets(
    app, open_study, join, sample_dataset
):
    ann = join(open_study(history=3), "ann")
    content, catalog = secrets_of(app, ann)[1], sample_dataset.catalog
    user, item = sample_dataset.user_index[content["user"]], catalog.item_index[content["item"]]
    test, train = (sample_dataset.pairs[split] for split in (Split.TEST, Split.TRAIN))
    assert test.ratings[(test.users == user) & (test.items == item)] >= 4

    own = train[train.users == user]
    ratings = {catalog.titles[i]: rating for i, rating in zip(own.items, own.ratings, strict=True)}
    shown = [ratings[title] for title in ratings if f"{title}cuisine" in ann.text]
    assert sorted(shown) == sorted(ratings.values())[-3:]
    assert "you are looking for" not in ann.text
    assert ann.send().wanted["city"] == catalog.values_of(item)["city"][0]


def test_no_page_tells_the_target_or_the_agent(app, open_study, join):
    ann = join(open_study(questionnaire=True), "ann")
    content = secrets_of(app, meet(app, ann, "rule-agent"))[1]
    before_the_list = [ann.html, ann.send().html, ann.send(text="hello").html]
    the_list = ann.answer_all().html
    rank = secrets_of(app, ann)[0].rank
    assert ann.listed[rank - 1][0] == content["title"]
    for page in [*before_the_list, ann.pick(rank).html]:
        assert content["title"] not in page.replace("&#39;", "'").replace("&amp;", "&")
    for page in [*before_the_list, the_list, ann.html]:
        assert not any(secret in page for secret in [*NAMES, "found", "missed"])
        unranked = re.sub(r"pick:\d+", "", page)
        assert not re.search(rf"\b({content['item']}|{content['user']})\b", unranked)
    # Each entry of the list has the same markup, apart from its rank.
    entries = re.findall(r'<li([^<]*<label[^<]*<input.*?)"pick:\d+"(.*?)<strong>', the_list)
    assert len(entries) == 30 and len(set(entries)) == 1


def test_a_facet_that_is_the_title_is_not_shown():
    content = {"title": "Up", "history": [], "facets": {"name": ["UP"], "genre": ["Up", "Comedy"]}}
    assert shown_of(content)["wanted"] == {"genre": ["Comedy"]}


def test_success_needs_the_target_among_at_most_three_picks(app, open_study, join):
    ann = meet(app, join(open_study(), "ann"), "rule-agent").chat()
    rank = secrets_of(app, ann)[0].rank
    others = [each for each in (1, 2, 3, 4) if each != rank][:3]
    assert "Pick 1 to 3" in ann.pick(rank, *others).text and ann.html.count("checked") == 4
    assert "Pick 1 to 3" in ann.pick(31).text
    step = ann.field("step")
    ann.pick(rank, *others[:2]).send(step=step, **{f"pick:{rank}": "on"})  # sent twice

    meet(app, ann, "rule-agent").chat()
    ann.pick(*[each for each in (1, 2, 3, 4) if each != secrets_of(app, ann)[0].rank][:3])
    assert [each.stage for each in rows(app, Dialogue)] == [Stage.FOUND, Stage.MISSED]
    assert "the right restaurant in 1 of them" in ann.text


def test_a_worker_may_leave_a_chat_but_not_skip_it(app, open_study, join):
    ann = meet(app, join(open_study(), "ann"), "rule-agent")
    assert ann.send(action="skip").response.status_code == 422
    assert ann.send().send(action="leave").response.status_code == 422
    assert "Write a message" in ann.send(text=" \n").text
    assert "Task 2 of 2" in ann.send(text="hello").send(action="leave").text
    assert rows(app, Dialogue)[0].stage is Stage.LEFT


def test_agents_are_balanced_for_each_worker_and_each_place(app, open_study, join):
    campaign = open_study(runs=NAMES, dialogues=60, dialogues_per_worker=6)
    for number in range(6):
        person = join(campaign, f"worker {number}")
        while person.has_task:
            person.begin("hello")
            person.send(action="leave" if person.is_chatting else "none")
    dialogues = rows(app, Dialogue)
    rounds = Counter((d.worker_id, (d.place - 1) // 3, d.arm_id) for d in dialogues)
    assert len(rounds) == 36
    assert set(Counter((d.place, d.arm_id) for d in dialogues).values()) <= {1, 2, 3}
    assert set(Counter(d.arm_id for d in dialogues if d.place == 1).values()) == {2}


def test_chance_decides_who_comes_first(app, open_study, join):
    campaign = open_study(dialogues=60)
    for number in range(60):
        join(campaign, f"worker {number}")
    assert len({dialogue.arm_id for dialogue in rows(app, Dialogue)[::2]}) == 2


def test_nobody_meets_a_target_twice_even_after_a_timeout_or_in_another_study(
    app, open_study, join
):
    first, second = open_study(dialogues=2), open_study(dialogues=2)
    targets = [task.target for task in rows(app, Task, open_slots=1)]
    assert targets[:2] == targets[2:]  # as they have the same seed
    ann = join(first, "ann")
    expire_leases(app)
    bob = join(first, "bob")
    assert secrets_of(app, bob)[1] == rows(app, Task)[0].content
    assert secrets_of(app, ann.reload())[1] != rows(app, Task)[0].content
    bob.send(action="finish")
    assert "No more tasks" in ann.play().text
    assert "No more tasks" in join(second, "ann").text


def test_a_chat_survives_a_reload_and_a_restart(app, open_study, join, database_url):
    ann = meet(app, join(open_study(), "ann"), "rule-agent").begin()
    ann.autosave(1, text="half a thou")
    question = ann.question
    loaded_agents.in_memory.cache_clear()
    ann.client = create_app(app.config["HOME"].folder, database_url).test_client(use_cookies=False)
    assert ann.reload().question == question and ann.field("text") == "half a thou"
    ann.send(text=answer_to(question, ann.wanted))
    assert len(rows(app, StudyTurn)[-1].understood["values"]) == 2
    assert ann.answer_all().listed == ann.reload().listed


def test_a_message_is_answered_after_the_server_died_over_it(app, open_study, join, monkeypatch):
    def die(*_):
        raise SystemExit

    ann = meet(app, join(open_study(), "ann"), "rule-agent")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Interview, "reply", die)
        ann.begin("some Thai food")
    assert "some Thai food" in ann.reload().text and ann.question.endswith("?")
    assert [turn.understood["values"] for turn in rows(app, StudyTurn)] == [{"cuisine": ["Thai"]}]


def test_a_message_sent_ten_times_at_once_is_one_turn(app, open_study, join):
    ann = meet(app, join(open_study(explore=True), "ann"), "rule-agent").send()
    form, statuses = {"step": ann.field("step"), "text": "Thai food"}, []

    def send():
        statuses.append(app.test_client().post(ann.url, data=form).status_code)

    threads = [threading.Thread(target=send) for _ in range(10)]
    for action in ("start", "join"):
        for thread in threads:
            getattr(thread, action)()
    assert statuses == [200] * 10
    assert len(rows(app, StudyTurn)) == rows(app, Dialogue)[0].actions == 1


def test_a_failing_agent_keeps_the_transcript_and_can_be_retried(
    app, open_study, join, researcher, monkeypatch
):
    ann = meet(app, join(open_study(), "ann"), "rule-agent").begin("Thai food")
    with monkeypatch.context() as patch:
        patch.setattr(Interview, "reply", fail)
        ann.send(text="in Denver")
    assert "did not answer" in ann.reload().text
    assert "Thai food" in ann.text and ann.field("text") == "in Denver"
    assert "incomplete" in researcher.get("/studies/1/transcripts/1").text
    assert "did not answer" not in ann.send(text="in Denver, please").text
    assert [bool(turn.action) for turn in rows(app, StudyTurn)] == [True, True]


def test_after_a_hung_agent_a_worker_may_go_on_or_finish(app, open_study, join, monkeypatch):
    monkeypatch.setattr(loaded_agents, "PATIENCE_SECONDS", 0.01)
    ann = join(open_study(questionnaire=True), "ann")
    with app.app_context(), loaded_agents.in_use(rows(app, StoredRun)[0]):
        assert "Task 2 of 2" in ann.begin().send(action="leave").text
        ann.begin().send(action="finish")
    assert rows(app, Submission)[0].state is PlaceState.NO_WORK
    assert [each.stage for each in rows(app, Dialogue)] == [Stage.STUCK] * 2


def test_only_the_rating_that_was_sent_is_kept(app, open_study, join):
    campaign = open_study(questionnaire=True, questions="It was <b>fun</b>.\n\nIt was quick.")
    ann = join(campaign, "ann").play()
    assert "It was <b>fun</b>." in ann.text
    step = ann.field("step")
    ann.autosave(1, **{"rating:1": "5"})
    assert "Rate from 1 to 5" in ann.send(**{"rating:1": "6"}).text
    ann.send(comment="好 “so” 🙂", **{"rating:1": "4"})
    ann.autosave(2, step=step, **{"rating:1": "5"})
    first = rows(app, Dialogue)[0]
    assert (first.ratings, first.comment) == ({"It was <b>fun</b>.": 4}, "好 “so” 🙂")
