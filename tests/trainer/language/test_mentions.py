import pytest
from hypothesis import given
from hypothesis import strategies as st

from trainer.data.ontology import Facet, Ontology
from trainer.data.spec import Kind
from trainer.language.mentions import Match, MentionFinder, Sentence
from trainer.language.naming import range_phrases


def binned(name, unit, labels, edges):
    bounds = tuple(zip([None, *edges], [*edges, None], strict=True))
    return Facet(name, name, Kind.RANGE, tuple(labels), unit=unit, bounds=bounds)


NAMED = Ontology.from_values(
    {
        "genre": ["Comedy", "Sci-Fi", "Music", "Musical", "Animation"],
        "person": ["Robert De Niro", "Pedro Almodóvar", "Samuel L. Jackson"],
        "place": ["New York", "Los Angeles", "York", "Italy"],
    }
)
YEAR = binned("year", "year", ["old", "80s", "90s", "new"], [1980, 1990, 2000])
LENGTH = binned("length", "minutes", ["S", "M", "L", "XL"], [90, 120, 150])
SCORE = binned("score", "", ["poor", "fair", "fine", "top"], [6, 7, 8])
VOTES = binned("votes", "votes", ["few", "some", "many"], [10_000, 500_000])
SCALES = Ontology((YEAR, LENGTH, SCORE, VOTES), "movie")


def found(ontology, text, aliases=None):
    """(words, facet) -> (values, kind of match)"""
    sentence = Sentence(text)
    mentions = MentionFinder(ontology, aliases or {}).find(sentence)
    return [
        (
            sentence.written(mention.start, mention.stop),
            ontology.facets[mention.facet].name,
            " ".join(ontology.values[value] for value in mention.values),
            mention.match,
        )
        for mention in mentions
    ]


@pytest.mark.parametrize(
    ("text", "words", "value", "match"),
    [
        ("a COMEDY, please", "COMEDY", "Comedy", Match.EXACT),
        ("some scifi", "scifi", "Sci-Fi", Match.EXACT),
        ("some sci fi", "sci fi", "Sci-Fi", Match.EXACT),
        ("pedro almodovar's best", "pedro almodovar", "Pedro Almodóvar", Match.EXACT),
        ("Pedro Almodo\u0301var!", "Pedro Almodo\u0301var", "Pedro Almodóvar", Match.EXACT),
        ("with deniro", "deniro", "Robert De Niro", Match.EXACT),
        ("with samuel jackson", "samuel jackson", "Samuel L. Jackson", Match.EXACT),
        ("I like comedies", "comedies", "Comedy", Match.INFLECTED),
        ("I like musicals", "musicals", "Musical", Match.INFLECTED),
        ("an animated one", "animated", "Animation", Match.STEMMED),
        ("a comdey", "comdey", "Comedy", Match.TYPO),
        ("in los angelos", "los angelos", "Los Angeles", Match.TYPO),
        ("in L.A. today", "L.A", "Los Angeles", Match.ABBREVIATED),
        ("in NY", "NY", "New York", Match.ABBREVIATED),
        ("an Italian one", "Italian", "Italy", Match.DERIVED),
        ("by Almodovar", "Almodovar", "Pedro Almodóvar", Match.PARTIAL),
    ],
)
def test_names_are_found_however_they_are_written(text, words, value, match):
    assert (words, value, match) in [(w, v, m) for w, _, v, m in found(NAMED, text)]


def test_overlapping_values_are_both_proposed():
    assert [value for _, _, value, _ in found(NAMED, "in New York")] == ["New York", "York"]


def test_only_the_given_aliases_are_known():
    assert found(NAMED, "something funny") == []
    aliases = {("genre", "Comedy"): ["funny"]}
    assert found(NAMED, "something funny", aliases) == [("funny", "genre", "Comedy", Match.EXACT)]


@pytest.mark.parametrize(
    ("words", "facet", "bins"),
    [
        ("under two hours", "length", "S M"),
        ("no more than 2 hrs", "length", "S M"),
        ("an hour and a half", "length", "M"),
        ("two and a half hours or longer", "length", "XL"),
        ("1h45", "length", "M"),
        ("2 hours and 15 minutes", "length", "L"),
        ("ninety-five minutes", "length", "M"),
        ("over 90 minutes but under two hours", "length", "M"),
        ("between 90 minutes and 2 hours", "length", "M"),
        ("short", "length", "S M"),
        ("1994", "year", "90s"),
        ("nineteen eighty-four", "year", "80s"),
        ("eighties", "year", "80s"),
        ("late 1980s", "year", "80s"),
        ("before the 90s", "year", "old 80s"),
        ("after the 80's", "year", "90s new"),
        ("after 1989", "year", "90s new"),
        ("between 1980 and 1990", "year", "80s"),
        ("1985-95", "year", "80s 90s"),
        ("between 7 and 8", "score", "fine"),
        ("7,5", "score", "fine"),
        ("seven point five", "score", "fine"),
        ("7+", "score", "fine top"),
        ("at least 4 stars", "score", "top"),
        ("3.5/5 or better", "score", "fine top"),
        ("over 500k votes", "votes", "many"),
        ("fewer than 10,000 votes", "votes", "few"),
        ("more than a million votes", "votes", "many"),
    ],
)
def test_amounts_reach_their_bins(words, facet, bins):
    mentions = found(SCALES, f"I want it {words} please")
    assert [(w, v) for w, f, v, _ in mentions if f == facet] == [(words, bins)]


@pytest.mark.parametrize("text", ["that one", "three movies", "for 4 people", "a film"])
def test_counts_of_other_things_are_not_amounts(text):
    assert found(SCALES, text) == []


@pytest.mark.parametrize("facet", SCALES.facets, ids=lambda facet: facet.name)
def test_every_phrase_for_a_run_of_bins_is_read_back(facet):
    count = len(facet.values)
    for first in range(count):
        for last in range(first, count - (first == 0)):
            for phrase in range_phrases(facet, first, last):
                run = " ".join(facet.values[first : last + 1])
                assert (phrase, facet.name, run, Match.QUANTITY) in found(SCALES, phrase)


def test_labels_that_are_numbers_give_their_own_bins():
    ontology = Ontology.from_values({"rating": ["below 7.0", "7.0-8.0", "8.0 or more"]})
    assert found(ontology, "over 7")[0][2] == "7.0-8.0 8.0 or more"
    guests = Ontology.from_values({"guests": ["1", "2", "3", "4"]})
    assert found(guests, "two to three")[0][2] == "2 3"


FINDER = MentionFinder(Ontology((*NAMED.facets, *SCALES.facets)), {})
PIECES = "a an the half and or to between under hour h 1 2.5 80 s $ - / . ' k ² out of one L York"


@given(st.text() | st.lists(st.sampled_from(PIECES.split()), max_size=8).map(" ".join))
def test_any_text_gives_mentions_inside_it(text):
    sentence = Sentence(text)
    for mention in FINDER.find(sentence):
        assert 0 <= mention.start < mention.stop <= len(sentence.words)
        assert mention.values


@pytest.mark.parametrize(
    ("text", "is_a_price"),
    [("I fancy Greek", False), ("we really don't fancy that", False), ("somewhere fancy", True)],
)
def test_a_verb_is_no_value(text, is_a_price):
    prices = Ontology.from_values({"price": ["cheap", "expensive"]})
    assert bool(MentionFinder(prices, {}).find(Sentence(text))) == is_a_price
