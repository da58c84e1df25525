"""The grammatical form of a phrase for a value, which decides where in a sentence it can stand."""

import re
import tomllib
from enum import StrEnum, auto
from importlib import resources

from rapidfuzz.distance import OSA

from trainer.data.ontology import Facet
from trainer.data.spec import CALENDAR_YEAR
from trainer.language.mentions.words import ENGLISH, FUNCTION_WORDS

GRAMMAR = tomllib.loads((resources.files(__package__) / "grammar.toml").read_text("utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in GRAMMAR["phrases"].items()}
DECADE = rf"(?:(?:early|mid|late)[ -])?(?:'?(?:\d\d)?\d0'?s|{'|'.join(ENGLISH['decades'])})"
_ADJECTIVE_ENDINGS = tuple(WORDS["adjective_endings"])
_BOUND = re.compile(r"(under|over|below|above|between|before|after|pre|post|\w+ than)\b")
_AMOUNT = re.compile(rf"(?i)(({_BOUND.pattern}|at \w+|up to) (the )?)?\W?\d")
_DATE = re.compile(rf"\b((1[89]|20)\d\d|{DECADE})\b")
_DEFINITE = re.compile(rf"^({'|'.join(GRAMMAR['definite'])})$")
_REGIONS = "north", "south", "east", "west", "middle"
_LABELS_SAMPLED = 20  # to tell what a facet without bins measures


class Form(StrEnum):
    NAME = auto()  # Tom Hanks
    TITLE = auto()  # Gone with the Wind
    CODE = auto()  # PG-13
    COUNTRY = auto()  # France
    DEFINITE = auto()  # United States
    NATIONALITY = auto()  # Thai, as a cuisine or a language
    ADJECTIVE = auto()  # funny
    DEGREE = auto()  # medium
    MASS = auto()  # sushi
    NOUN = auto()  # a label in lower case, of which no more is known
    PLURAL = auto()  # pirates
    KINDS = auto()  # bakeries
    EITHER = auto()  # comedy
    KIND = auto()  # thriller
    COUNTED = auto()  # Oscar winner
    TERM = auto()  # Family, as a genre's label
    MODIFIER = auto()  # cowboy, for Western
    AMOUNT = auto()  # 90-105 minutes
    BOUND = auto()  # under 90 minutes
    DECADE = auto()  # 80s
    YEAR = auto()  # 1995
    YEARS = auto()  # 2006 or later
    STRETCH = auto()  # 1980 onwards
    TIME = auto()  # before 1980
    SINCE = auto()  # since 1980
    CLAUSE = auto()  # makes me laugh, for kids: it fits only the sentence that it came from


_LISTED = {
    word: form
    for form, listed in {
        Form.ADJECTIVE: "adjectives", Form.DEGREE: "degrees", Form.MASS: "mass",
        Form.EITHER: "either", Form.KIND: "kind", Form.COUNTED: "counted",
        Form.MODIFIER: "modifiers", Form.NATIONALITY: "nationalities", Form.COUNTRY: "countries",
        Form.PLURAL: "plurals",
    }.items()
    for word in WORDS[listed]
}  # fmt: skip
_PROPER = Form.NAME, Form.TITLE, Form.CODE, Form.COUNTRY, Form.DEFINITE


def is_measured(facet: Facet) -> bool:
    """Are the values amounts or dates, whether or not bins are declared?"""
    return bool(facet.bounds) or all(map(_AMOUNT.match, facet.values[:_LABELS_SAMPLED]))


def is_dated(facet: Facet) -> bool:
    if facet.bounds:
        return facet.unit == CALENDAR_YEAR
    return all(map(_DATE.search, facet.values[:_LABELS_SAMPLED]))


def is_plural(phrase: str) -> bool:
    """By its head noun: "mechanics", but not "number of votes"."""
    head = re.split(r" (?:of|for) ", phrase.casefold())[0].rpartition(" ")[2]
    return (
        bool(re.fullmatch(r"[a-z-]{2,}[^suia']s|\w+as", head)) and head not in WORDS["not_plural"]
    )


def is_adjective(word: str) -> bool:
    if word in _LISTED:
        return _LISTED[word] is Form.ADJECTIVE
    return len(word) > 5 and (word.endswith(_ADJECTIVE_ENDINGS) or is_participle(word))


def is_participle(word: str) -> bool:
    return word in ("made", "written", "built", "set", "shot") or bool(re.search(r".[^e]ed$", word))


def label_form(label: str, facet: Facet) -> Form:
    """A value's own name can always be said somehow."""
    if form := _amount_form(label, facet):
        return form
    words = _words(label)
    if len(words) > 1 and words[0] == "not":
        return Form.ADJECTIVE if is_adjective(words[-1]) or words[-1] == "rated" else Form.TITLE
    if _has_grammar(words) and not label.isupper():
        return Form.TITLE
    form = _word_form(label, words) or (Form.NOUN if label.islower() else Form.NAME)
    return Form.TERM if form is Form.MODIFIER else form


def alias_form(phrase: str, label: str, facet: Facet, item: str) -> Form:
    """Another way to say `label` may be any words at all, so a doubtful one is a clause."""
    if form := _amount_form(phrase, facet):
        return form
    words, own = _words(phrase), label_form(label, facet)
    if words == _words(label):
        return own
    is_possessive = own in _PROPER and re.search(r"['’]s?$", phrase)
    if not words or is_possessive or _is_verb(words[0]) or words[-1] in WORDS["verbs"]:
        return Form.CLAUSE
    form, given = _word_form(phrase, words), phrase in facet.aliases.get(label, ())
    if own in _PROPER and _resembles(words, _words(label)) and form in (None, Form.PLURAL):
        return Form.TITLE if _has_grammar(words) else Form.NAME
    # Another name is a nickname for a place, but for a person it is mostly one of their works.
    is_person = facet.label.casefold().removesuffix("s") in WORDS["people"]
    if is_person and not given and not phrase.isupper():
        return Form.CLAUSE
    written = phrase.strip().removeprefix("the ").split()
    is_name = own in _PROPER and written[0][0].isupper() and written[-1][0].isupper()
    if _has_grammar(words) and not (phrase.isupper() and len(words) == 1):
        return Form.TITLE if is_name and words[0] == "the" else Form.CLAUSE
    if words[-1] in WORDS["items"] | {item} and words[-1] not in WORDS["mass"]:
        return Form.COUNTED
    if form is Form.NATIONALITY and own in _PROPER:  # "Irish" is no country
        return Form.ADJECTIVE
    # These go with a value, and do not name it: "toddlers" for G, "Italy" for Italian food.
    is_thing = form is Form.PLURAL and words[-1] not in _LISTED
    if not given and (is_thing or (form in (Form.COUNTRY, Form.DEFINITE) and own not in _PROPER)):
        return Form.CLAUSE
    return form or (Form.NAME if is_name else Form.MODIFIER if len(words) <= 2 else Form.CLAUSE)


def _resembles(words: list[str], label: list[str]) -> bool:
    """Is each word one of the label's, or the start of one, or a slip for one?"""
    return all(
        any(own.startswith(word) or OSA.distance(word, own) <= len(own) // 5 for own in label)
        for word in words
    )


def _words(phrase: str) -> list[str]:
    return re.findall(r"[\w&+-]+", re.sub(r"['’]", "", phrase.casefold()))


def _has_grammar(words: list[str]) -> bool:
    """Does it hold an article, a pronoun, a preposition or the like?"""
    inner = [word for word in words[:-1] if word != "and" and word not in WORDS["intensifiers"]]
    return not FUNCTION_WORDS.isdisjoint([*inner, *words[-1:]]) or words[:1] == ["and"]


def _is_verb(word: str) -> bool:
    return word in WORDS["verbs"] or word.removesuffix("s") in WORDS["verbs"]


def _amount_form(phrase: str, facet: Facet) -> Form | None:
    said = phrase.casefold()
    if not (re.search(rf"\d|\b{DECADE}\b", said) and is_measured(facet)):
        return None
    if not is_dated(facet):
        return Form.BOUND if _BOUND.match(said) else Form.AMOUNT
    for form, pattern in [
        (Form.DECADE, DECADE),
        (Form.YEAR, r"\d+"),
        (Form.SINCE, r"(since|in|from|during) .*"),
        (Form.TIME, rf"{_BOUND.pattern}.*"),
        (Form.STRETCH, r".* (to .*|onwards?)"),
    ]:
        if re.fullmatch(pattern, said):
            return form
    return Form.YEARS


def _word_form(phrase: str, words: list[str]) -> Form | None:
    """The form of a phrase without grammar of its own, if its last word tells."""
    last = words[-1] if words else ""
    if _DEFINITE.search(phrase.casefold()):
        return Form.DEFINITE
    # The last word of a name says nothing: Jack Black, Dawn French, Tom Hanks.
    is_name = len(words) > 1 and phrase.split()[-1][0].isupper()
    form = _LISTED.get(last) or ("-" in last and _LISTED.get(last.rpartition("-")[2])) or None
    if is_name and form is Form.ADJECTIVE:
        return form if words[0] in WORDS["intensifiers"] else None
    if is_name and form is Form.NATIONALITY:  # "Latin American", "South Indian"
        qualifies = words[0] in _LISTED or words[0] in _REGIONS or is_adjective(words[0])
        return form if qualifies else None
    if form and (form is not Form.MASS or not phrase.isupper()):
        return form
    if not last or re.search(r"[/()<>%]", phrase):
        return Form.TITLE
    if re.fullmatch(r"[A-Z\d+-]{1,6}", phrase):
        return Form.CODE
    if not is_name and is_adjective(last):
        return Form.ADJECTIVE
    singular = _LISTED.get(re.sub(r"ies$", "y", last).removesuffix("s"))
    if is_plural(last) and singular in (Form.EITHER, Form.KIND, Form.COUNTED):
        return Form.KINDS
    return Form.PLURAL if is_plural(last) and phrase.islower() else None
