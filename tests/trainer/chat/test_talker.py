"""A reply follows from the dialogue alone, whoever kept it."""

import json

import pytest

from trainer.chat.opening import open_chat
from trainer.core.talker import Dialogue, Message
from trainer.runs import load_run

SAID = ["I'd like Thai food", "no", "not in Boston", "just recommend something", "more", "undo"]


@pytest.fixture(scope="module", params=["facets", "rounds"])
def talker(request, sample_run):
    is_facets = request.param == "facets"
    rounds = None if is_facets else request.getfixturevalue("round_runs")["posterior"]
    return open_chat(sample_run if is_facets else load_run(rounds))


def user(text, *items):
    return Message(speaker="user", text=text, items=list(items))


def test_memory_only_saves_time_and_items_head_the_ranking(talker):
    remembered, plain, listed = [], [], 0
    for text in SAID:
        reply = talker.reply(Dialogue(turns=[*remembered, user(text)]), 12)
        assert talker.reply(Dialogue(turns=[*plain, user(text)]), 12) == reply
        assert reply.ranking[: len(reply.items)] == reply.items
        assert len(set(reply.ranking)) == len(reply.ranking) <= 12
        assert reply.ranking or listed  # only lists can use up a yes/no agent's candidates
        remembered += [user(text), reply.message]
        plain += [user(text), Message(speaker="agent", text=reply.text, items=reply.items)]
        listed += bool(reply.items)
    assert listed and talker.reply(Dialogue()).text == talker.greeting


def test_what_a_recorded_agent_listed_is_not_offered_again(talker):
    opening = user("I'd like Thai food")
    best = talker.reply(Dialogue(turns=[opening]), 3).ranking
    listing = Message(speaker="agent", text="How about these?", items=best)
    praise = Message(speaker="agent", text="They are good.")
    later = talker.reply(Dialogue(turns=[opening, listing, praise, user("show me more")]), 3)
    assert later.ranking and not {*best} & {*later.ranking}


@pytest.mark.parametrize(
    ("text", "liked", "disliked"),
    [
        ("Something like that place, but not in Boston", [0, 1], []),
        ("Thai food, but not that place", [0], [1]),
    ],
)
def test_a_refusal_falls_on_what_it_is_about(sample_run, text, liked, disliked):
    ids = sample_run.data.catalog.ids
    reply = open_chat(sample_run).reply(Dialogue(history=ids[:1], turns=[user(text, ids[1])]))
    assert (reply.liked, reply.disliked) == ([ids[n] for n in liked], [ids[n] for n in disliked])


def test_a_recorded_question_gives_a_bare_answer_its_meaning(sample_run):
    question = Message(speaker="agent", text="Do you need delivery?", asks="delivery")
    reply = open_chat(sample_run).reply(Dialogue(turns=[user("Thai food"), question, user("yes")]))
    assert reply.understood == {"cuisine": ["Thai"], "delivery": ["yes"]}


def test_the_command_replies_to_each_dialogue_and_names_a_bad_one(trainer, sample_run, tmp_path):
    path, (first, second, *_) = tmp_path / "dialogues.jsonl", sample_run.data.catalog.ids
    lines = [
        {"id": 7, "user": "a stranger", "turns": [{"Speaker": "User", "text": "Thai, please"}]},
        {"history": [first], "turns": [{"speaker": "user", "text": "hi", "items": [second]}]},
        {"turns": [], "opinions": {}},
    ]

    def reply(*dialogues, **how):
        path.write_text("".join(json.dumps(each) + "\n" for each in dialogues))
        return trainer("reply", sample_run.folder, path, "--count", 3, **how)

    thai, liking, empty = map(json.loads, reply(*lines).splitlines())
    assert thai["understood"] == {"cuisine": ["Thai"]} and len(thai["ranking"]) == 3
    assert liking["liked"] == [first, second] and liking["items"] == liking["ranking"]
    assert not {first, second} & {*liking["ranking"]} and "Tell me" in empty["text"]
    for bad, cause in [
        ({"turns": [{"speaker": "bot", "text": ""}]}, "line 2: turns.0.speaker: must be"),
        ({"history": ["?"], "turns": lines[0]["turns"]}, "line 2: the run's catalog has no item"),
        ({"text": "Thai"}, 'line 2: needs "turns", a list'),
        ({"turns": [{"speaker": "agent", "text": "?", "asks": "cusine"}]}, "no facet 'cusine'"),
    ]:
        assert cause in reply(lines[0], bad, fails=True)
