"""Only what a person would write is spoken, whatever the templates and aliases."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.sentences.delexicalize.sentences import delexicalize
from collector.sentences.prompts import prompt_for, spell_out
from trainer.data.dataset import Split
from trainer.data.ontology import Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.phrasebook import Phrasebook
from trainer.language.schemas import CHANGE, DONTKNOW, EXCLUDE, INFORM, NOTHING, SchemaBatch
from trainer.language.speaker import Speaker
from trainer.language.templates import Alias, Template, TemplateSet
from trainer.language.turns import Schema, Turn

# The wording is that of the first MovieLens imports, which stored datasets still have.
FILMS = Ontology(
    item="movie",
    facets=(
        Facet("genre", "genre", Kind.CATEGORIES, ("Comedy", "Drama", "Family", "War", "Western"),
              phrasings=("in the {value} genre", "that is a {value} film",
                         "with some {value} in it"),
              aliases={"Comedy": ("funny", "laugh"), "Family": ("kids",), "Western": ("cowboy",)}),
        Facet("actor", "actor", Kind.CATEGORIES, ("Jack Black", "Tom Hanks"),
              phrasings=("starring {value}", "with {value}")),
        Facet("country", "country", Kind.CATEGORIES, ("Ireland", "United States"),
              phrasings=("produced in {value}",), aliases={"Ireland": ("Irish",)}),
        Facet("award", "award", Kind.CATEGORY, ("Oscar winner", "other award winner"),
              phrasings=("that is a {value}",), aliases={"Oscar winner": ("won an Oscar",)}),
        Facet("year", "year", Kind.RANGE, ("before 80s", "80s", "90s"), unit="year",
              phrasings=("from {value}", "released {value}"),
              bounds=((None, 1980), (1980, 1990), (1990, 2000))),
        Facet("players", "max players", Kind.RANGE,
              ("under 5 players", "5 players", "6 players or more"),
              unit="players", bounds=((None, 5), (5, 6), (6, None))),
        Facet("mechanics", "mechanics", Kind.CATEGORIES, ("dice", "trading")),
        Facet("dubbed", "dubbed", Kind.YES_NO, ("no", "yes")),
    ),
)  # fmt: skip
NONE = TemplateSet(templates=())


def spoken(templates, facet, acts=(INFORM,), split=None, repeats=400):
    """Turns about each value of a facet, as openings and as answers."""
    index = FILMS.facet_index[facet]
    values = range(*FILMS.offsets[index : index + 2])
    cases = np.array(list(itertools.product(acts, [index], values, [0, 1]))).repeat(repeats, 0)
    act, facets, value, asked = cases.T
    value = np.where(act == DONTKNOW, NOTHING, value)
    batch = SchemaBatch.of_single_facets(act, facets, value, asked.astype(bool))
    speaker = Speaker(Phrasebook(FILMS, templates, split), np.random.default_rng(0))
    return speaker.labelled_turns(batch)


def matching(pattern, turns):
    return {turn.text for turn in turns if re.search(pattern, turn.text)}


def marked(text, **inform):
    """A turn whose one value is marked in [brackets]."""
    span = text.index("["), text.index("]") - 1
    return Turn(text=re.sub(r"[][]", "", text), inform=inform, spans=dict.fromkeys(inform, span))


def test_a_reworded_value_leaves_a_slot_only_where_its_name_could_stand():
    cases = {
        ("genre", "Comedy"): {
            "I want a movie that [makes me laugh]": None,
            "I want a movie [that makes me laugh]": None,
            "I want something [funny]": None,
            "Make me [laugh]": None,
            "a movie that [beats any other] film": None,
            "I want to be [entertained]": None,
            "I want [to laugh] until I cry": None,
            "I want a [feel] good movie": None,
            "a movie full of [gags]": None,
            "I don't want a [serious] movie": None,
            "I want a [funny] movie": "I want a <GENRE> movie",
            "I want [a funny movie]": "I want a <GENRE> movie",
            "Find me a [comedy]": "Find me a <GENRE>",
        },
        ("genre", "Family"): {"a movie for [kids]": None, "one my [kids] can watch": None},
        ("actor", "Tom Hanks"): {
            "a movie [with Tom Hanks]": "a movie with <ACTOR>",
            "a movie with Tom [Hanks]": "a movie with <ACTOR>",
            "with the guy from [Forrest Gump]": None,
        },
        ("country", "Ireland"): {"an [Irish] movie": None},
        ("award", "Oscar winner"): {"one that won an [Oscar]": None},
        ("players", "under 5 players"): {
            "with under [5 players]": None,
            "with [at most 4] players": None,
            "with [at most 4 players]": "with <PLAYERS>",
        },
    }
    for (facet, value), texts in cases.items():
        for text, expected in texts.items():
            turn = marked(text, **{facet: value})
            (outcome,) = delexicalize(FILMS, [turn]).outcomes
            whole = turn.text, {facet: value}
            made = outcome.template.text, outcome.template.values
            assert made == ((expected, {}) if expected else whole), text
            assert outcome.spans == turn.spans


def test_a_whole_sentence_is_spoken_for_its_own_value_and_its_phrase_is_known():
    turns = [
        marked("I want a movie that [makes me laugh]", genre="Comedy"),
        marked("I want nothing [serious]", genre="Comedy"),
        marked("It has to be a [hoot]", genre="Comedy"),
        marked("something [my parents grew up with]", year=["before 80s", "80s"]),
    ]
    result = delexicalize(FILMS, turns)
    templates = TemplateSet(templates=[o.template for o in result.outcomes], aliases=result.aliases)
    known = Phrasebook(FILMS, templates, None).aliases["genre", "Comedy"]
    assert {"makes me laugh", "nothing serious"} <= {*known} and "serious" not in known
    said = [t for t in spoken(templates, "genre") if re.search("laugh|serious|hoot", t.text)]
    assert {(t.text, t.inform["genre"]) for t in said} == {(t.text, "Comedy") for t in turns[:3]}

    first = FILMS.value_index["year", "before 80s"]
    places = (INFORM, FILMS.facet_index["year"], first, first + 1)
    run = SchemaBatch(
        np.arange(200), np.zeros(200, bool), *(np.tile([n, -1], (200, 1)) for n in places)
    )
    speaker = Speaker(Phrasebook(FILMS, templates, None), np.random.default_rng(0))
    assert turns[3].text in speaker.say(run).text.to_pylist()
    assert not matching("parents", spoken(templates, "year"))


def test_a_person_vouches_for_a_slot_that_the_grammar_does_not_know():
    wines = Ontology.from_values({"grape": ["Merlot", "Syrah"]})
    (outcome,) = delexicalize(
        wines, [Turn(text="Pour me a Merlot", inform={"grape": "Merlot"})]
    ).outcomes
    speaker = Speaker(
        Phrasebook(wines, TemplateSet(templates=[outcome.template]), None), np.random.default_rng(0)
    )
    syrah = SchemaBatch.of_single_facets(*np.tile([[INFORM], [0], [1]], 500), np.zeros(500, bool))
    assert "Pour me a Syrah" in speaker.say(syrah).text.to_pylist()


def test_stored_templates_and_aliases_are_spoken_only_where_they_fit():
    unsound = [
        "Zed wants a movie that <GENRE>", "Zed wants to <GENRE>", "Zed: make me <GENRE>",
        "Zed wants a movie <GENRE>", "Zed wants a movie for <GENRE>", "Zed, nothing too <GENRE>",
    ]  # fmt: skip
    partly = ["Ann wants something <GENRE>", "Ann wants a <GENRE>", "Ann wants <GENRE> movie"]
    stored = TemplateSet(
        templates=[
            Template(text=text, act="inform", facets=["genre"]) for text in unsound + partly
        ],
        aliases=[
            Alias(facet="genre", value="Comedy", phrases=["makes me laugh", "for fun", "Drama"])
        ],
    )
    turns = spoken(stored, "genre", repeats=1500)
    assert not matching(r"Zed|laugh|for fun\b", turns)
    assert matching(r"Ann wants (something \w+|a \w+)$", turns) == {
        *("Ann wants something funny", "Ann wants a Comedy", "Ann wants a Drama"),
        "Ann wants a Western",
    }
    assert "Ann wants a War movie" in matching("Ann wants .*War", turns)
    assert not matching("Drama", [turn for turn in turns if turn.inform["genre"] == "Comedy"])


@pytest.mark.parametrize(
    ("facet", "sound", "unsound"),
    [
        ("genre", "a cowboy movie", r"film|(some|like|hate) (kids|cowboy|funny)(?! movie)"),
        ("country", "produced in the United States", r"in (Irish|United)|\ban? (Ireland|United)"),
        ("award", "a non-Oscar award winner", r"other award|won an|winner movie"),
        ("year", "from the 80s", r"(released|from|before) \d0s|released (the|\d)"),
        ("players", "with 5 players", r"players.*players|5(-| to | and )6|over 6"),
        ("mechanics", "whose mechanics include dice", r"mechanics (is|does|should be)"),
        ("dubbed", "It should be dubbed", r"(with|without|have|the|Any) dubbed"),
    ],
)
def test_starters_say_every_value_soundly_in_every_split(facet, sound, unsound):
    kind = FILMS.facet(facet).kind
    acts = [INFORM, DONTKNOW, *[EXCLUDE, CHANGE] * (kind not in (Kind.YES_NO, Kind.RANGE))]
    turns = [turn for split in Split for turn in spoken(NONE, facet, acts, split, repeats=100)]
    assert matching(sound, turns) and not matching(unsound, turns)
    assert not matching("Hi,|Hello", [turn for turn in turns if turn.requested])


def test_two_sentences_are_joined_as_a_person_would():
    texts = ["Hey there, <ACTOR> please", "Any film with <ACTOR>?", "I love <ACTOR>, thanks"]
    collected = TemplateSet(
        templates=[Template(text=t, act="inform", facets=["actor"]) for t in texts]
    )
    values = [FILMS.value_index["genre", "Drama"], FILMS.value_index["actor", "Tom Hanks"]]
    for order in (slice(None), slice(None, None, -1)):
        columns = (np.tile(row[order], (2000, 1)) for row in ([INFORM] * 2, [0, 1], values, values))
        batch = SchemaBatch(np.arange(2000), np.zeros(2000, bool), *columns)
        turns = Speaker(
            Phrasebook(FILMS, collected, None), np.random.default_rng(0)
        ).labelled_turns(batch)
        assert matching("^(Hi|Hello)", turns) and matching(r"\? Also, ", turns)
        assert not matching(r"(?i).\b(hi|hello|hey)\b|thanks.+(Drama|Hanks)", turns)
        assert not matching(r"^(Can you|Is there)[^?]*( and |; |\. )", turns)
        assert all(turn.text[slice(*turn.spans["actor"])] == "Tom Hanks" for turn in turns)


def test_cues_read_plainly():
    def cue(**meaning):
        return spell_out(prompt_for(Schema(**meaning), FILMS)["cues"][0])

    assert (
        cue(inform={"award": "other award winner"})
        == "it is an award winner, but not an Oscar winner"
    )
    assert cue(exclude={"award": "Oscar winner"}) == "it must not be an Oscar winner"
    assert cue(inform={"year": "80s"}) == "year is in the 80s"
    assert cue(inform={"year": "before 80s"}) == "year is before the 80s"
    assert cue(inform={"players": "5 players"}) == "it has 5 players"
    assert cue(inform={"mechanics": "dice"}) == "mechanics include dice"
    assert cue(inform={"dubbed": "no"}) == "you do not want it to be dubbed"


WORDS = st.sampled_from(
    ["the", "a", "other", "not", "4", "80s", "Rated", "movie", "-", "'s", "<", "{value}"]
)
PHRASES = (
    st.lists(WORDS | st.text(max_size=3), min_size=1, max_size=3).map(" ".join).filter(str.strip)
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(PHRASES, min_size=2, max_size=3, unique=True), PHRASES, PHRASES, PHRASES)
def test_any_label_alias_and_marked_sentence_can_be_spoken(labels, before, phrase, after):
    ontology = Ontology.from_values({"kind": labels})
    span = len(before) + 1, len(before) + 1 + len(phrase)
    turn = Turn(text=f"{before} {phrase} {after}", inform={"kind": labels[0]}, spans={"kind": span})
    result = delexicalize(ontology, [turn])
    collected = TemplateSet(templates=[result.outcomes[0].template], aliases=result.aliases)
    cases = np.array(list(itertools.product([INFORM, EXCLUDE, CHANGE], [0], [0, 1], [0, 1]))).T
    batch = SchemaBatch.of_single_facets(*cases[:3], cases[3].astype(bool))
    for split in Split:
        speaker = Speaker(Phrasebook(ontology, collected, split), np.random.default_rng(0))
        for said in speaker.labelled_turns(batch):
            assert said.spans or said.text == turn.text.strip()
            assert prompt_for(said, ontology)["cues"][0]["value"]
