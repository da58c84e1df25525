"""Model-written conversations with the default agent on the sample restaurants."""

import json

import pandas as pd
import pytest

from trainer.chat.conversation import Chat
from trainer.chat.messages import ChatState, Doubt


@pytest.fixture(scope="module")
def chat(sample_run):
    return Chat(sample_run)


class Person:
    def __init__(self, chat, **state):
        self.chat, self.state = chat, ChatState(**state)

    def says(self, *lines):
        for line in lines:
            stored = ChatState.model_validate_json(self.state.model_dump_json())
            self.state, reply = self.chat.respond(stored, line)
        return reply


@pytest.fixture
def person(chat):
    return Person(chat)


@pytest.fixture(scope="module")
def raw(sample_run):
    """The listed items' values of a facet, from the dataset's own table."""
    table = pd.read_parquet(sample_run.data.dataset.folder / "values.parquet")
    values = table.groupby(["facet", "item"])["value"].agg(list)
    return lambda facet, items: [values[facet, item.id] for item in items]


def test_it_asks_suggests_and_lists_only_what_matches(person, raw):
    question = person.says("somewhere in Chicago")
    assert question.understood == {"city": ["Chicago"]} and not question.items
    assert "food" in question.reply and len(question.suggestions) == 5
    assert set(question.suggestions[:-1]) < set(person.chat.ontology.facet("cuisine").values)
    reply = person.says("Italian", "show me")
    assert reply.items and raw("city", reply.items) == [["Chicago"]] * len(reply.items)
    assert all("Italian" in cuisines for cuisines in raw("cuisine", reply.items))


def test_someone_without_preferences_gets_a_list_soon(person):
    assert person.says("something cheap", "I don't mind", "no idea").items


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("undo", {"cuisine": ["Thai"]}),
        ("forget the city", {"cuisine": ["Thai"]}),
        ("forget Thai", {"city": ["Boston"]}),
        ("actually, make it Greek", {"cuisine": ["Greek"], "city": ["Boston"]}),
        ("start over", {}),
    ],
)
def test_what_was_said_can_be_taken_back(person, line, understood):
    assert person.says("Thai food", "in Boston", line).understood == understood


def test_refused_values_stay_out(person, raw):
    reply = person.says("anything but Italian", "just recommend something")
    assert reply.excluded == {"cuisine": ["Italian"]} and len(reply.items) == 5
    assert not any("Italian" in cuisines for cuisines in raw("cuisine", reply.items))


@pytest.mark.parametrize(("answer", "understood"), [("yes", {"city": ["Austin"]}), ("no", {})])
def test_a_doubt_waits_for_the_answer(chat, answer, understood):
    doubts = [Doubt(facet="price", values=["cheap"]), Doubt(facet="city", values=["Austin"])]
    person = Person(chat, doubts=doubts)
    assert person.says("no").reply == "Did you mean city Austin?"
    assert person.says(answer).understood == understood


def test_the_conversation_goes_on_after_a_list(person):
    first = person.says("surprise me").items
    second = person.says("show me more").items
    assert len(second) == 5 and not {i.id for i in first} & {i.id for i in second}
    third = person.says("not that one").items
    assert second[0] not in third and second[1] in third
    person.says("not the first one, but I like the second")
    assert (person.state.wishes.refused[-1], person.state.wishes.liked) == (
        third[0].id,
        [third[1].id],
    )


def test_comparatives_go_beyond_the_list(person, raw):
    middling = person.says("an expensive place with 3.5-4 stars", "show me").items
    better = person.says("something better").items
    assert min(raw("rating", better)) > sorted(raw("rating", middling))[len(middling) // 2]
    assert ["expensive"] not in raw("price", person.says("anything cheaper?").items)


def test_an_exact_amount_is_kept_although_its_bin_is_wider(person, raw):
    stars = raw("rating", person.says("at least 4.3 stars", "show me", "more").items)
    assert stars and min(stars) >= ["4.3"]


def test_questions_about_the_list_are_answered_and_change_nothing(person, raw):
    items = person.says("Mexican food", "show me").items
    wishes = person.state.wishes
    where = person.says("where is the second one?").reply
    assert where == f"{items[1].title} — city: {raw('city', items)[1][0]}."
    why = person.says("why that one?").reply
    assert items[1].title in why and "cuisine Mexican" in why
    assert "only 5" in person.says("tell me about number 9").reply
    assert person.state.wishes == wishes


def test_a_named_item_brings_its_like(chat, person, raw):
    catalog = chat.data.catalog
    favourite = int(chat.data.popularity.argmax())
    items = person.says(f"I loved {catalog.titles[favourite]}").items
    assert catalog.ids[favourite] not in [item.id for item in items]
    assert raw("city", items).count(catalog.values_of(favourite)["city"]) >= 3
    assert catalog.titles[favourite] in person.says("why the first?").reply


def test_it_says_so_when_nothing_matches(person):
    reply = person.says("romantic Ethiopian breakfast in Portland, cheap, 4.5 stars or more")
    assert "Nothing matches everything" in reply.reply and reply.items


def test_a_known_user_gets_places_near_home_that_are_new_to_them(chat, raw):
    at_home = []
    for index, user in enumerate(chat.data.dataset.user_ids[:20]):
        items = Person(chat, user=user).says("surprise me").items
        visited = chat.data.history[[index]].indices
        assert not {chat.data.catalog.ids[item] for item in visited} & {item.id for item in items}
        cities = [chat.data.catalog.values_of(item)["city"] for item in visited]
        at_home.append(raw("city", items)[0] == max(cities, key=cities.count))
    assert sum(at_home) >= 12  # by chance it would be about 2


@pytest.mark.parametrize(
    "line",
    [
        "",
        "   ",
        "hello!",
        "qwzx",
        "😀",
        "<b>{0}</b> %s \\",
        "why?",
        "the first one",
        "no",
        "la " * 9000,
    ],
    ids=range(10),
)
def test_odd_messages_get_a_reply_and_mean_nothing(person, line):
    reply = person.says(line)
    assert reply.reply and not reply.understood and not reply.items


def test_the_terminal_prints_one_json_line_for_each_line(trainer, sample_run):
    lines = trainer(
        "chat", sample_run.folder, "--json", "--as", "7", says="\nThai “food” 好\nshow me"
    )
    replies = [json.loads(line) for line in lines.splitlines()]
    assert [reply["understood"] for reply in replies] == [{}, *[{"cuisine": ["Thai"]}] * 2]
    assert set(replies[2]["items"][0]) == {"id", "title"} and replies[2]["excluded"] == {}
    assert "no user 'nobody'" in trainer("chat", sample_run.folder, "--as", "nobody", fails=True)


@pytest.fixture
def listed(person):
    return person.says("Mexican food", "show me").items


@pytest.mark.parametrize(
    ("line", "places"),
    [
        ("I've tried the first two", [0, 1]),
        ("not numbers 3 and 4", [2, 3]),
        ("skip the last two", [3, 4]),
        ("not the second or fifth one", [1, 4]),
    ],
)
def test_several_places_can_be_refused_at_once(person, listed, line, places):
    person.says(line)
    assert person.state.wishes.refused == [listed[place].id for place in places]


def test_the_list_can_be_compared_and_sorted(person, listed, raw):
    stars = dict(zip([item.title for item in listed], raw("rating", listed), strict=True))
    best = max(stars, key=stars.get)
    assert best in person.says("which one has the best rating?").reply
    assert best in person.says("where is it?").reply
    worse = min([listed[0].title, listed[1].title], key=stars.get)
    assert worse in person.says("which is worse, the first or the second?").reply
    ranked = person.says("sort by rating").items
    assert raw("rating", ranked) == sorted(stars.values(), reverse=True)
    assert person.says("show me the list again").items == ranked


def test_a_question_carries_over_and_leads_to_more_of_the_same(person, listed, raw):
    person.says("where is the first one?")
    (city,) = raw("city", listed)[1]
    assert person.says("and the second?").reply == f"{listed[1].title} — city: {city}."
    assert person.says("more in that city").understood["city"] == [city]


def test_questions_get_yes_no_or_an_admission(person, listed):
    assert person.says("is the first one Mexican?").reply.startswith("Yes.")
    assert person.says("is it Ethiopian?").reply.startswith("No.")
    assert "doesn't say" in person.says("where can I recharge it?").reply


def test_a_refused_value_can_be_allowed_again(person):
    reply = person.says("no Thai", "Thai is fine actually")
    assert (reply.understood, reply.excluded) == ({}, {})
    assert not person.says("it doesn't have to be Greek").excluded


def test_a_refused_amount_spares_the_rest_of_its_bin(person, raw):
    person.says("nothing below 4.3 stars")
    stars = raw("rating", person.says("show me").items + person.says("more").items)
    assert min(stars) >= ["4.3"]
    assert "4-4.5 stars" not in person.state.wishes.excluded.get("rating", [])
    person.says("in Boston", "forget city")
    assert list(person.state.wishes.limits) == ["rating"] and not person.state.wishes.values


def test_an_item_that_was_tried_and_loved_is_liked(chat, person):
    favourite = int(chat.data.popularity.argmax())
    person.says(f"I tried {chat.catalog.titles[favourite]} yesterday and loved it")
    assert person.state.wishes.liked == [chat.data.catalog.ids[favourite]]


def test_a_bound_among_other_wishes_is_kept(person):
    reply = person.says("Thai, in Boston, at least 4 stars, cheap")
    assert reply.understood.keys() == {"cuisine", "city", "rating", "price"}


def test_okay_answers_a_yes_or_no_question(chat):
    assert Person(chat, question="delivery").says("ok").understood == {"delivery": ["yes"]}


def test_a_question_that_gets_no_usable_answer_is_given_up(person):
    person.says("Thai food")
    asked = person.state.question
    assert "I recommend by" in person.says("qwzx").reply and person.state.question == asked
    person.says("plugh")
    assert person.state.question != asked
