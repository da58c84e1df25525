import pytest

from trainer.chat.messages import ChatState
from trainer.chat.opening import open_chat
from trainer.runs import load_run


@pytest.fixture
def say(round_runs):
    chat, states = open_chat(load_run(round_runs["posterior"])), [ChatState()]

    def say(text):
        state, reply = chat.respond(ChatState(**states[-1].model_dump()), text)
        states.append(state)
        say.offer = state.offer
        return reply

    say.talk = chat.talk
    return say


def test_truthful_answers_lead_to_the_item(say, sample_dataset):
    catalog = sample_dataset.catalog
    for target in (3, 150, 299):
        wanted = catalog.values_of(target)
        say("start over")
        reply = say(f"I would like {wanted['cuisine'][0]} food")
        for _ in range(14):
            if catalog.ids[target] in [item.id for item in reply.items]:
                break
            facet, value = say.talk.named(say.offer.value)
            is_true = value in wanted.get(facet, [])
            reply = say(
                "none of these"
                if reply.items
                else "yeah that would be great"
                if is_true
                else "nope"
            )
        else:
            pytest.fail(f"item {target} was never listed")


def test_answers_are_shown_and_can_be_taken_back(say):
    first = say("one with delivery")
    facet, value = say.talk.named(say.offer.value)
    assert first.understood == {"delivery": ["yes"]} and "Do you want a restaurant" in first.reply
    assert say("no").excluded == {facet: [value]}
    undone = say("undo")
    assert (undone.understood, undone.excluded) == (first.understood, {})
    say("Italian food")
    assert say("forget delivery").understood == {"cuisine": ["Italian"]}


def test_nonsense_repeats_the_question_and_a_list_is_not_shown_twice(say):
    say("one with delivery")
    asked = say.offer
    assert "didn't catch" in say("qwzx vbnm").reply and say.offer == asked
    assert say("").reply == say.talk.question(asked.value)
    listed = say("just show me something").items
    assert len(listed) == 10
    assert not {item.id for item in listed} & {item.id for item in say("surprise me").items}


def test_a_change_of_mind_replaces_a_single_value(say, sample_dataset):
    first, second = sample_dataset.catalog.ontology.facet("city").values[:2]
    say(f"somewhere in {first}")
    assert say(f"actually I want it in {second}").understood == {"city": [second]}
    catalog = sample_dataset.catalog
    listed = [catalog.item_index[item.id] for item in say("recommend something").items]
    assert listed and all(catalog.values_of(item)["city"] == [second] for item in listed)
