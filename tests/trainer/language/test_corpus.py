import itertools
import json
import string

import pandas as pd
import pytest

from trainer.language.templates import Template, TemplateSet
from trainer.language.turns import into_dialogues, read_turns


@pytest.fixture
def corpus(trainer, sample_dataset, tmp_path):
    def write(name, *options):
        words = "corpus", sample_dataset.folder, "--out", tmp_path / name, "--json", *options
        return tmp_path / name, json.loads(trainer(*words))

    return write


def test_parquet_has_a_true_dialogue_for_each_pair(corpus, sample_dataset):
    path, figures = corpus("corpus.parquet", "--acts", "plain")
    turns, catalog = pd.read_parquet(path), sample_dataset.catalog
    pairs = sample_dataset.describe()["ratings"]
    assert figures["dialogues"] == turns["dialogue"].nunique() == pairs
    assert len(turns.drop_duplicates(["user", "item"])) == pairs
    for turn in turns.head(3000).itertuples():
        own = catalog.values_of(catalog.item_index[turn.item])
        assert all(value in own[facet] for facet, (value,) in turn.inform)


def test_text_form_and_its_statistics(corpus, sample_dataset):
    path, figures = corpus("corpus.txt")
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    assert rows[0][0] == "<ID>" and rows[0][1] in sample_dataset.user_ids and len(rows[0]) == 4
    assert sum(row[0] == "<ID>" for row in rows) == figures["dialogues"]
    spoken = [row for row in rows if row[0] != "<ID>"]
    assert {row[0] for row in spoken} == {"<User>", "<Agent>"}
    labels = {tuple(label.split("__")) for row in spoken for label in json.loads(row[2])}
    ontology = sample_dataset.catalog.ontology
    assert labels == {*ontology.value_index, *((name, "-1") for name in ontology.facet_index)}

    stripped = ([w.strip(string.punctuation) for w in row[1].lower().split()] for row in spoken)
    sentences = [list(filter(None, words)) for words in stripped]
    assert figures["utterances"] == len(sentences)
    assert figures["tokens"] == sum(map(len, sentences))
    assert figures["unique_tokens"] == len({word for words in sentences for word in words})
    assert figures["unique_bigrams"] == len({p for s in sentences for p in itertools.pairwise(s)})


def test_labelled_turns_read_back_and_repeat_with_the_seed(corpus):
    path, figures = corpus("a.jsonl", "--seed", 3)
    assert len(into_dialogues(read_turns(path))) == figures["dialogues"]
    assert path.read_bytes() == corpus("b.jsonl", "--seed", 3)[0].read_bytes()


def test_collected_templates_are_used_and_cannot_break_a_line(corpus, tmp_path):
    template = Template(text="zzz\t<CITY>\n\\<ID>", act="inform", facets=["city"])
    TemplateSet(templates=[template]).save(tmp_path / "templates.json")
    path, figures = corpus("corpus.txt", "--templates", tmp_path / "templates.json")
    lines = path.read_text("utf-8").splitlines()
    assert figures["collected_templates"] == 1
    assert any("zzz Chicago <ID>" in line for line in lines)
    assert all(line.count("\t") == 2 + line.startswith("<ID>") for line in lines)
