import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.commands.delexicalize import delexicalize_command
from collector.sentences.delexicalize.sentences import delexicalize
from collector.sentences.delexicalize.templates import template_from_spans
from trainer.errors import InputError
from trainer.language.naming import range_phrases
from trainer.language.starters import starter_templates
from trainer.language.templates import Alias, read_templates
from trainer.language.turns import Act, Turn, read_turns


@pytest.fixture(scope="module")
def ontology(sample_dataset):
    return sample_dataset.catalog.ontology


def alone(ontology, text, **labels):
    return delexicalize(ontology, [Turn(text=text, **labels)]).outcomes[0]


@pytest.mark.parametrize(
    ("text", "inform", "template"),
    [
        ("I want an italian place", {"cuisine": "Italian"}, "I want a <CUISINE> place"),
        ("Mexcan in chicago", {"cuisine": "Mexican", "city": "Chicago"}, "<CUISINE> in <CITY>"),
        ("somewhere in NO", {"city": "New Orleans"}, "somewhere in <CITY>"),
        ("BBQ, please", {"cuisine": "Barbecue"}, "<CUISINE>, please"),
        ("I am in the mood for tacos", {"cuisine": "Mexican"}, "I am in the mood for <CUISINE>"),
        ("rated between 4 and 4.5", {"rating": "4-4.5 stars"}, "rated <RATING>"),
        (
            "It needs at least four stars!",
            {"rating": ["4-4.5 stars", "4.5 stars or more"]},
            "It needs <RATING>!",
        ),
        ("I <3 Thai \\o/", {"cuisine": "Thai"}, "I \\<3 <CUISINE> \\\\o/"),
    ],
)
def test_one_sentence_is_enough(ontology, text, inform, template):
    assert alone(ontology, text, inform=inform).template.text == template


def test_each_act_keeps_its_meaning(ontology):
    refusal = alone(ontology, "Anything but Thai", exclude={"cuisine": "Thai"}).template
    assert (refusal.text, refusal.act) == ("Anything but <CUISINE>", Act.EXCLUDE)
    change = alone(ontology, "Make it Boston", inform={"city": "Boston"}, changed=["city"])
    assert change.template.act is Act.CHANGE
    assert alone(ontology, "Lovely, thanks").template.act is Act.THANKS
    mixed = alone(ontology, "Thai, any price", inform={"cuisine": "Thai"}, dontknow=["price"])
    assert mixed.template.acts == {"cuisine": Act.INFORM, "price": Act.DONTKNOW}


@pytest.mark.parametrize(
    ("text", "labels", "answer_only"),
    [
        ("sure", {"inform": {"delivery": "yes"}}, True),
        ("It has to deliver", {"inform": {"delivery": "yes"}}, False),
        ("I don't mind", {"dontknow": ["city"]}, True),
        ("Any city will do", {"dontknow": ["city"]}, False),
        ("Maybe Thai?", {"inform": {"cuisine": "Thai"}}, True),
        ("I want a Thai restaurant", {"inform": {"cuisine": "Thai"}}, False),
    ],
)
def test_an_answer_that_names_nothing_needs_its_question(ontology, text, labels, answer_only):
    asked = list(next(iter(labels.values())))
    template = alone(ontology, text, requested=asked, **labels).template
    assert template.answer_only is answer_only
    assert template.values == ({"delivery": "yes"} if asked == ["delivery"] else {})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Whatever you think is best", "not clear which words"),
        ("Thai! I really love Thai", "not clear which words"),
        ("Thai for dinner", "“dinner” would stay"),
    ],
)
def test_a_doubtful_sentence_waits_for_review(ontology, text, cause):
    outcome = alone(ontology, text, inform={"cuisine": "Thai"})
    assert outcome.template is None
    assert cause in outcome.doubt


def test_a_phrase_that_recurs_becomes_an_alias(ontology):
    texts = ["My aunt adores injera", "injera would suit my nephew", "Find injera tonight"]
    turns = [Turn(text=text, inform={"cuisine": "Ethiopian"}) for text in texts]
    result = delexicalize(ontology, turns)
    assert [o.template.text for o in result.outcomes] == [
        text.replace("injera", "<CUISINE>") for text in texts
    ]
    assert result.aliases == (Alias(facet="cuisine", value="Ethiopian", phrases=("injera",)),)


def test_a_word_that_always_follows_the_only_value_is_not_part_of_it(ontology):
    frames = ["I want a {} eatery", "Find a {} eatery", "Any {} eatery?", "A nice {} eatery"]
    turns = [Turn(text=frame.format("Thai"), inform={"cuisine": "Thai"}) for frame in frames]
    templates = [outcome.template.text for outcome in delexicalize(ontology, turns).outcomes]
    assert templates == [frame.format("<CUISINE>") for frame in frames]


def test_a_mark_stands_and_teaches(ontology):
    inform = {"price": "cheap"}
    marked = Turn(text="It must be easy on the wallet", inform=inform, spans={"price": (11, 29)})
    result = delexicalize(ontology, [marked])
    assert result.outcomes[0].template.text == "It must be <PRICE>"
    later = Turn(text="Somewhere easy on the wallet, thanks", inform=inform)
    outcome = delexicalize(ontology, [later], result.aliases).outcomes[0]
    assert outcome.template.text == "Somewhere <PRICE>, thanks"


@pytest.mark.parametrize(
    ("spans", "cause"),
    [
        ({"cuisine": (0, 4), "city": (2, 9)}, "overlap"),
        ({"cuisine": (0, 40)}, "not in the sentence"),
        ({"price": (0, 4)}, "states no value"),
    ],
)
def test_impossible_marks_are_refused(ontology, spans, cause):
    turn = Turn(text="Thai in Boston", inform={"cuisine": "Thai", "city": "Boston"}, spans=spans)
    with pytest.raises(InputError, match=cause):
        template_from_spans(ontology, turn)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(data=st.data())
def test_filling_then_delexicalizing_gives_the_values_back(ontology, data):
    templates = [template for template, _ in starter_templates(ontology) if template.slots]
    turns, phrases = [], []
    for template in data.draw(st.lists(st.sampled_from(templates), min_size=1, max_size=8)):
        facet = ontology.facet(template.slots[0])
        at = data.draw(st.integers(0, len(facet.values) - 1))
        value = facet.values[at]
        others = range_phrases(facet, at, at) if facet.bounds else facet.aliases.get(value, ())
        phrases.append(data.draw(st.sampled_from([value, value.lower(), value.upper(), *others])))
        act = "exclude" if template.act is Act.EXCLUDE else "inform"
        text = template.fill({facet.name: phrases[-1]})
        turns.append(Turn(text=text, **{act: {facet.name: value}}))
    outcomes = delexicalize(ontology, turns).outcomes
    for turn, phrase, outcome in zip(turns, phrases, outcomes, strict=True):
        ((name, (start, end)),) = outcome.spans.items()
        assert turn.text[start:end] == phrase
        assert outcome.template.fill({name: phrase}) == turn.text


def run_command(*arguments):
    result = CliRunner().invoke(delexicalize_command, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_command_prints_a_line_a_turn_and_ignores_given_spans(tmp_path):
    turns = [
        {"text": "Shazam! please", "inform": {"title": "Shazam!"}, "spans": {"title": [8, 14]}},
        {"text": "between 7 and 8", "inform": {"rating": "7.0-8.0"}},
        {"text": "sure", "requested": ["sequel"], "inform": {"sequel": "yes"}},
        {"text": "that one", "inform": {"title": "Dumbo"}},
        {"text": "no idea", "dontknow": ["year"]},
    ]
    (path := tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    lines = run_command(path, "--out", tmp_path / "templates.json")
    assert [(line["template"], line["spans"]) for line in lines] == [
        ("<TITLE> please", {"title": [0, 7]}),
        ("<RATING>", {"rating": [0, 15]}),
        ("sure", {}),
        (None, {}),
        ("no idea", {}),
    ]
    assert len(read_templates(tmp_path / "templates.json").templates) == 4


def test_delexicalizing_loads_neither_flask_nor_torch():
    script = "import sys, collector.sentences.delexicalize.sentences; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "rapidfuzz" in loaded
    assert not {"flask", "torch"} & set(loaded)


def test_crowd_workers_sentences(real_data):
    path = real_data / "turns" / "sgd" / "dev.jsonl"
    pairs = [
        (list(span), line["spans"].get(facet))
        for turn, line in zip(read_turns(path), run_command(path), strict=True)
        for facet, span in turn.spans.items()
    ]
    assert sum(true == found for true, found in pairs) >= 0.9 * len(pairs)
    assert sum(found not in (None, true) for true, found in pairs) <= 0.03 * len(pairs)
