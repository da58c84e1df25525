import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from trainer import limits
from trainer.data.tables import read_columns, read_table
from trainer.errors import InputError

NAMES = ["id", "title", "tags"]
ROWS = [["007", "Café, the", "a|b"], ["NA", "None", ""], ["7", 'Say "hi"', "c"]]
CLEAN = 'id,title,tags\n007,"Café, the",a|b\nNA,None,\n7,"Say ""hi""",c\n'
SEMICOLONS = 'id;title;tags\n007;Café, the;a|b\nNA;None;\n7;"Say ""hi""";c\n'


def write(tmp_path, content, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_clean(path):
    for expected in (["id"], []):
        table = read_table(path, expected)
        assert table.cells[[table.require(name) for name in NAMES]].to_numpy().tolist() == ROWS
        assert table.cells.shape[1] == len(NAMES)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("id,title,tags", " ID ,Title ,TAGS"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("None,", "None"),
        CLEAN.replace("é", "e\u0301"),
        SEMICOLONS.replace(";", "; "),
        "Our catalog\n\n" + CLEAN,
        "\nOur catalog, spring edition;;\n;;\n" + SEMICOLONS,
        "Details,,Extras\n" + CLEAN,
        CLEAN + "id,title,tags\n",
    ],
)
def test_text_files_as_people_save_them(tmp_path, text):
    assert_clean(write(tmp_path, text))


def test_workbook_with_notes_first_a_title_and_an_id_kept_as_a_number(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [["Our catalog"], [], NAMES, [7, *ROWS[0][1:]], ROWS[1], [7.0, *ROWS[2][1:]]]:
        sheet.append([None, *row])
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "table.xlsx")
    assert_clean(tmp_path / "table.xlsx")


def test_lists_in_json_and_parquet_are_joined(tmp_path):
    records = [
        {"id": id, "title": title, "tags": tags.split("|") if tags else None}
        for id, title, tags in ROWS
    ]
    pd.DataFrame(records, index=[5, 3, 9]).to_parquet(tmp_path / "table.parquet")
    assert_clean(tmp_path / "table.parquet")
    assert_clean(write(tmp_path, "\n\n".join(map(json.dumps, records)), "table.jsonl"))
    assert_clean(write(tmp_path, json.dumps(records, indent=2), "table.json"))


def test_typed_numbers_keep_their_digits(tmp_path):
    long_id = 2**63 - 1
    frame = pd.DataFrame({"id": [long_id, 2], "size": [3.0, None]})
    frame.to_parquet(tmp_path / "table.parquet")
    cells = read_table(tmp_path / "table.parquet").cells
    assert cells.to_numpy().tolist() == [[str(long_id), "3"], ["2", ""]]


def test_a_nameless_index_column_does_not_hide_the_header(tmp_path):
    table = read_table(write(tmp_path, ",a,b\n0,x,y\n1,z,w\n"))
    assert list(table.cells.columns) == ["column 1", "a", "b"]
    assert len(table.cells) == 2


def test_a_value_that_is_an_expected_name_is_not_the_header(tmp_path):
    table = read_table(write(tmp_path, "code,kind\n1,film\n2,book\n"), ["book"])
    assert list(table.cells.columns) == ["code", "kind"]


def test_columns_are_found_however_they_are_spelt(tmp_path):
    cells = read_columns(
        write(tmp_path, "Item ID,userId\n1.0,1.0\n2.0,1\n"), ["user_id", "item_id"]
    )
    assert cells.to_dict("list") == {"user_id": ["1.0", "1"], "item_id": ["1", "2"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", "a,c\n1,2\n", "no column is named 'b'; the header has 'a', 'c'"),
        ("t.csv", "a,b,a\n1,2,3\n", "two columns are named 'a'"),
        ("t.csv", "Title\n\na,b\n1,2\n\n3,\n", "row 6: the b is empty"),
        ("t.csv", "a,b\n1,2\n3,4,5\n", "row 3: more cells than the header"),
        ("t.csv", "a,b\n" + "1,2\n" * 99 + "3,4,5\n", "row 101: more cells than the header"),
        ("t.csv", 'a,b\n1,"2\n3,4\n', "row 2"),
        ("t.csv", "a,b\né,2\n".encode("cp1252"), "save it as UTF-8"),
        ("t.csv", "a,b\n1,2\n".encode("utf-16-le"), "save it as UTF-8"),
        ("t.jsonl", '{"a": 1, "b": 2}\n{"a": 1,\n', "line 3: not JSON"),
        ("t.jsonl", "[" * 100_000, "nested too deeply"),
        ("t.jsonl", '{"a": 1}\n3\n', "line 2: not a JSON object"),
        ("t.xlsx", "a,b\n1,2\n", "not an Excel workbook"),
        ("t.xls", "", "save the table as .xlsx"),
        ("t.parquet", "a,b\n1,2\n1,2\n", "Parquet"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_columns(write(tmp_path, content, name), ["a", "b"])


def test_a_workbook_that_unzips_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1001)
    with pytest.raises(InputError, match="unzipped"):
        read_table(tmp_path / "t.xlsx")
