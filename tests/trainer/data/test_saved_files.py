"""Files as people and their tools save them give the clean file's result, or name the cause."""

import json

import openpyxl
import pytest
from click.testing import CliRunner

from collector.commands.delexicalize import delexicalize_command
from trainer.data.ontology import Ontology
from trainer.data.readers.attributes import read_attributes
from trainer.data.readers.table import TableOptions, read_tables
from trainer.data.spec import Kind, read_spec
from trainer.data.tables import read_columns, read_table
from trainer.errors import InputError
from trainer.language.phrasebook import all_aliases, usable_templates
from trainer.language.templates import read_templates
from trainer.language.turns import read_turns
from trainer.language.values import Spelling, read_values

ONTOLOGY = Ontology.from_values({"genre": ["Comédie", "Horror"], "year": ["1994"]})
TURNS = (
    '{"dialogue": "7", "text": "a comédie", "inform": {"genre": "Comédie"}}\n'
    '{"dialogue": "7", "text": "1994", "requested": ["year"], "inform": {"year": "1994"}}\n'
    '{"text": "some comédie", "inform": {"genre": "Comédie"}, "dontknow": ["year"]}\n'
    '{"agent": "And?", "text": "comédie please", "inform": {"genre": "Comédie"}}\n'
)
TEMPLATES = (
    '{"format": 1, "templates": [{"text": "a <GENRE> film", "act": "inform", "facets": ["genre"]},'
    '{"text": "scare me", "act": "inform", "facets": ["genre"], "values": {"genre": "Horror"},'
    '"answer_only": true}],'
    '"aliases": [{"facet": "genre", "value": "Comédie", "phrases": ["fun"]}]}'
)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.json"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n\r\n  \r\n"),
        ('"inform"', '"Inform"'),
        ('"dontknow"', '" dont_know"'),
        ('"text"', '"TEXT"'),
        ('"dontknow": ["year"]', '"dontknow": "year"'),
        ('"requested": ["year"]', '"requested": ["Year "]'),
        ('"7", "text": "1994"', '7, "text": "1994"'),
        ('"7", "text": "1994"', '"7 ", "text": "1994"'),
        ('"year": "1994"', '"year": 1994, "genre": null'),
        (
            '{"text": "some',
            '{"dialogue": "", "exclude": null, "offered": {"year": ""}, "text": "some',
        ),
        ('{"text": "some', '{"worker": "w1", "sentence": 3, "text": "some'),
        ('{"genre": "Comédie"}, "d', '{"Genre ": " COMÉDIE."}, "d'),
        ('"Comédie"}, "d', '"Come\u0301die"}, "d'),
    ],
)
def test_turns(saved, old, new):
    def delexicalized(path):
        return CliRunner().invoke(delexicalize_command, [str(path)]).stdout

    assert old in TURNS
    clean, other = saved(TURNS, "clean.jsonl"), saved(TURNS.replace(old, new), "other.jsonl")
    assert list(map(Spelling(ONTOLOGY).turn, read_turns(other))) == read_turns(clean)
    assert delexicalized(other) == delexicalized(clean) and "<GENRE>" in delexicalized(clean)


def test_turns_in_other_layouts(saved):
    clean, records = read_turns(saved(TURNS)), list(map(json.loads, TURNS.splitlines()))
    indented = "\n".join(json.dumps(record, indent=2) for record in records)
    for text in ("\ufeff" + TURNS, f"```json\n{TURNS}```\n", json.dumps(records), indented):
        assert read_turns(saved(text)) == clean


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"aliases"', '"Aliases"'),
        ('"answer_only"', '"Answer only"'),
        ('"act": "inform"', '"act": " Inform"'),
        ('["genre"]}', '[" Genre"]}'),
        ('"Horror"', '"horror "'),
        ('"facet": "genre", "value": "Comédie"', '"facet": "GENRE", "value": "come\u0301die"'),
        ('"format": 1', '"format": "1", "note": "mine"'),
    ],
)
def test_templates(saved, old, new):
    def used(text):
        templates = read_templates(saved(text))
        usable = [template.model_dump() for template in usable_templates(ONTOLOGY, templates)]
        return usable, all_aliases(ONTOLOGY, templates)

    assert old in TEMPLATES and [*map(len, used(TEMPLATES))] == [2, 1]
    assert used(TEMPLATES.replace(old, new)) == used(TEMPLATES)


def test_values(saved):
    text = '\ufeff{" genre": ["Come\u0301die ", "", "Horror"], "year": [1994]}'
    assert read_values(saved(text)) == {"genre": ["Comédie", "Horror"], "year": ["1994"]}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_turns, "My turns\n" + TURNS, "line 1: not JSON"),
        (read_turns, TURNS + '\n{"text": "a", "infrom": {}}', "line 6: 'infrom' .* be 'inform'"),
        (read_turns, '[{"text": "a"}, {"text": "b", "dialogue_id": 1}]', "entry 2: 'dialogue_id'"),
        (read_turns, '{"text": "a", "inform": {"x": "1", "x": "2"}}', "'x' is there twice"),
        (read_turns, TURNS + '{"inform": {}}', "line 5: text: is missing"),
        (read_values, '{"genre": ["a"], "genre ": ["b"]}', "'genre' is there twice"),
        (read_values, "", "one JSON object, but has 0"),
        (read_templates, TEMPLATES.replace('"aliases"', '"alias"'), "should it be 'aliases'"),
        (read_templates, TEMPLATES.replace("inform", "tell"), "templates.0.act"),
        (read_templates, '{"templates": ["a <GENRE> film"]}', "templates.0"),
    ],
    ids=lambda value: repr(value)[-20:] if isinstance(value, str) else "",
)
def test_what_would_be_misread_is_refused(saved, read, text, message):
    with pytest.raises(InputError, match=rf"file\.json.*{message}"):
        read(saved(text))


def test_a_kind_of_facet_however_it_is_spelt(saved):
    text = '\ufeff[facets.a]\r\nkind = " Category"\r\n[facets.b]\r\nkind = "Yes/No"\r\n'
    facets = read_spec(saved(text, "facets.toml")).facets
    assert [facet.kind for facet in facets.values()] == [Kind.CATEGORY, Kind.YES_NO]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "id,title\n12,The\xa0Mummy\u200b\n3,Up\n"),
        ("t.csv", "id,title\n１２,\x1b[32mThe Mummy\x1b[0m\n3,Up\n"),
        ("t.csv", "id,title\n-,-\n12,The Mummy\n3,Up\n"),
        ("t.md", "| id | title |\n|---|:---|\n| 12 | The Mummy |\n| 3 | Up |\n"),
        ("t.jsonl", '{"id": 12, "title": "The Mummy\\u0000"}\n{"ID": 3, "Title ": "Up"}\n'),
    ],
)
def test_what_cannot_be_seen_in_a_table_does_not_count(saved, name, text):
    cells = read_columns(saved(text, name), ["id", "title"])
    assert cells.to_numpy().tolist() == [["12", "The Mummy"], ["3", "Up"]]


def test_lines_with_both_spellings_have_two_columns(saved):
    assert list(read_table(saved('{"c": 1, "C": 2}', "t.jsonl")).cells.columns) == ["c", "C"]


@pytest.mark.parametrize(
    ("row", "message"),
    [("1.23457E+11,yes", "rounded the worker to 1.23457E"), ("7,#N/A", "answer is a spreadsheet")],
)
def test_what_a_spreadsheet_has_spoilt_is_refused(saved, row, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        read_columns(saved(f"worker,answer\n1,no\n{row}\n", "t.csv"), ["worker", "answer"])


def test_decimal_commas_in_one_column_cast_doubt_on_points_in_another(saved, tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "weight", "sold"), ("a", "1,35", "1.631"), ("b", "2,5", "900")]:
        book.active.append(row)
    book.save(items := tmp_path / "items.xlsx")
    ratings = saved("user,item\nu,a\nu,b\n", "ratings.csv")
    with pytest.raises(InputError, match=r"row 2: the mark in '1\.631'.*--decimal"):
        read_tables(items, ratings)
    values = read_tables(items, ratings, TableOptions(decimal=",")).values
    assert values["value"].tolist() == ["1.35", "2.5", "1631", "900"]


def test_an_attribute_in_capitals_is_the_same_attribute(saved, tmp_path):
    saved("item,attribute\n1,rock\n2,rock\n3,ROCK\n", "item_attributes.csv")
    for split in ("train", "valid", "test"):
        saved("user,item\n1,1\n", f"{split}.csv")
    assert set(read_attributes(tmp_path).values["value"]) == {"rock"}
