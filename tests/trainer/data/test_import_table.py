import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from trainer.__main__ import main
from trainer.data.binning import make_bins
from trainer.data.cells import AmbiguousNumberError, read_numbers
from trainer.data.dataset import load_dataset
from trainer.data.spec import FacetSpec, Kind

ITEMS = """\
Tea ID,Name,Origin,Notes,Price,Organic,Blurb
007,Morning Fog,China,malty|sweet,"$1,200.50",yes,One of those teas that you keep coming back to
7,Red Cliff,china,smoky,$8,No,A dark and stormy cup for a dark and stormy night
NA,Still Pond,Japan,grassy|sweet,$12,TRUE,Green as a lawn in the first week of May and more
"""
RATINGS = "customer,tea_id,stars\n01,007,5\n1,7,3.5\n1,NA,4\n2,007,1\n"


@pytest.fixture
def run(tmp_path):
    def run(*options, items=ITEMS, ratings=RATINGS):
        (tmp_path / "items.csv").write_text(items, encoding="utf-8")
        (tmp_path / "ratings.csv").write_text(ratings, encoding="utf-8")
        files = {"--items": "items.csv", "--ratings": "ratings.csv", "--out": "dataset"}
        paths = [f"{option}={tmp_path / name}" for option, name in files.items()]
        result = CliRunner().invoke(
            main, ["import", "table", *paths, *options, "--json"], catch_exceptions=False
        )
        result.dataset = load_dataset(tmp_path / "dataset") if result.exit_code == 0 else None
        return result

    return run


def values_of(dataset, item):
    return dataset.catalog.values_of(dataset.catalog.item_index[item])


def ratings_of(dataset):
    return {
        (dataset.user_ids[user], dataset.catalog.ids[item]): float(rating)
        for pairs in dataset.pairs.values()
        for user, item, rating in zip(pairs.users, pairs.items, pairs.ratings, strict=True)
    }


def test_kinds_are_inferred_and_printed_and_ids_stay_text(run):
    result = run()
    dataset = result.dataset
    assert dataset.catalog.ids == ("007", "7", "NA")
    assert dataset.catalog.titles[0] == "Morning Fog"
    assert dataset.catalog.ontology.item == "tea"
    assert values_of(dataset, "007") == {
        "origin": ["China"],
        "notes": ["malty", "sweet"],
        "price": ["1,200.5 dollars"],
        "organic": ["yes"],
    }
    assert values_of(dataset, "7")["origin"] == ["China"]
    assert ratings_of(dataset) == {
        ("01", "007"): 5,
        ("1", "7"): 3.5,
        ("1", "NA"): 4,
        ("2", "007"): 1,
    }
    assert "range: 8 dollars; 12 dollars; 1,200.5 dollars" in result.stderr
    assert "left out: it is free text" in result.stderr
    assert json.loads(result.stdout)["left_out"] == {}


def test_a_european_spreadsheet_gives_the_same_dataset(run):
    clean = run().dataset.fingerprint
    items = ITEMS.replace('"$1,200.50"', "1.200#50 $").replace(",", ";").replace("#", ",")
    ratings = RATINGS.replace(",", ";").replace(".", ",").replace("stars", " STARS ")
    saved = run(items="\ufeffOur teas;;\n\n" + items + "Total;;;;1.220,5\n", ratings=ratings)
    assert saved.dataset.fingerprint == clean


@pytest.mark.parametrize(
    ("name", "cells", "kind", "first"),
    [
        ("genre", ["Drama, Comedy", "Comedy", "War, Drama"], "categories", ["Comedy", "Drama"]),
        ("cast", ["A, B", "C", "D, E, F"], "categories", ["A", "B"]),
        ("hours", ["{'Mon': '9-5'}", "{}", "{'Tue': '9-5'}"], None, None),
        ("town", ["Salem, OR", "Austin, TX", "Bend, OR"], "category", ["Salem, OR"]),
        ("tags", ["['a, b', \"it's\"]", "[]", "['c']"], "categories", ["a, b", "it's"]),
        ("zip", ["10001", "10001", "94110"], "category", ["10001"]),
        ("area", ["020", "020", "113"], "category", ["020"]),
        ("vegan", ["", "x", "x"], "yes-no", ["no"]),
        ("vegan", ["1", "0", "0"], "yes-no", ["yes"]),
        ("rooms", ["1", "0", "2"], "range", ["1 room"]),
        ("price_usd", ["5", "6", "7"], "range", ["5 dollars"]),
        ("max players", ["4", "6", "7"], "range", ["4 players"]),
        ("opened", ["03/04/1999", "2001-05-06", "7 Jan 2010"], "range", ["1999"]),
        ("released", ["36526", "40000", "45000"], "range", ["2000"]),
        ("weight (kg)", ["2", "3", "n/a"], "range", ["2 kg"]),
        ("bar", ["None", "Full", "Full"], "category", ["None"]),
        ("isbn", ["9780000000001", "9780000000002", "9780000000003"], None, None),
        ("link", ["https://a.test/x", "https://a.test/y", ""], None, None),
        ("shop", ["ours", "ours", "ours"], None, None),
    ],
)
def test_a_column_s_kind(run, name, cells, kind, first):
    items = pd.DataFrame({"id": ["007", "7", "NA"], "other": ["a", "b", "b"], name: cells})
    dataset = run(items=items.to_csv(index=False)).dataset
    _, *facets = dataset.catalog.ontology.facets
    found = [(facet.kind, values_of(dataset, "007")[facet.name]) for facet in facets]
    assert found == ([(kind, first)] if kind else [])


def test_options_override_what_is_inferred(run):
    options = ["--kind=notes=category", "--kind=blurb=category", "--bins=price=10,100"]
    dataset = run(*options, "--ignore=ORIGIN", "--item-name=blend", "--top-rating=10").dataset
    assert dataset.catalog.ontology.item == "blend"
    assert list(dataset.catalog.ontology.facet_index) == ["notes", "price", "organic", "blurb"]
    assert values_of(dataset, "NA")["notes"] == ["grassy|sweet"]
    assert values_of(dataset, "NA")["price"] == ["10-100 dollars"]
    assert ratings_of(dataset)["01", "007"] == 2.5


def test_a_facets_file_lists_the_facets(run, tmp_path):
    path = tmp_path / "facets.toml"
    path.write_text(
        '[facets.price]\nkind = "range"\nquestions = ["How much?"]\n'
        'bins = [{label = "cheap", below = 10}, {label = "dear"}]\n'
    )
    dataset = run(f"--facets={path}").dataset
    assert values_of(dataset, "007") == {"price": ["dear"]}
    assert dataset.catalog.ontology.facet("price").questions == ("How much?",)


def test_a_dataset_s_own_facets_file_imports_to_the_same_dataset(run, tmp_path):
    first = run().dataset
    assert run(f"--facets={first.folder / 'facets.toml'}").dataset.fingerprint == first.fingerprint


def test_unusable_rows_are_counted_and_pointed_to(run):
    items = ITEMS.replace("$8", "n/a") + ",Nameless,India\n7,Again,India\n"
    ratings = RATINGS + "2,404,5\n,7,5\n3,7,great\n3,NA,55\n2,007,2\n" + "4,7,4\n" * 9 + "5,7,\n"
    result = run(items=items, ratings=ratings)
    assert result.dataset.about.left_out == {
        "items without an id": 1,
        "later rows with the same item id": 1,
        "cells with no usable price": 1,
        "ratings of unknown items": 1,
        "ratings with no user": 1,
        "ratings that are not a number on the scale": 2,
        "earlier ratings of the same pair": 9,
    }
    assert "row 8 ('great'), 9 ('55')" in result.stderr
    assert "ratings of unknown items: 1, in row 6 ('404')" in result.stderr
    assert ratings_of(result.dataset)["2", "007"] == 2
    assert np.isnan(ratings_of(result.dataset)["5", "7"])


@pytest.mark.parametrize(
    ("ratings", "stars"),
    [
        ("user,item\na,7\nb,7\n", [np.nan, np.nan]),
        ("user,item,rating\na,7,8\nb,7,9\n", [4, 4.5]),
        ("user,item,liked\na,7,yes\nb,7,no\n", [5, 0]),
        ("user,item,rating\na,7,1\nb,7,-1\n", [5, 0]),
        ("id,date,drinker,tea,My rating (1-5)\n7,2020,a,7,2\n007,2020,b,7,3\n", [2, 3]),
        ("user,name,rating\na,Red Cliff,2\nb,Red Cliff,3\n", [2, 3]),
    ],
)
def test_ratings_in_other_shapes(run, ratings, stars):
    found = ratings_of(run(ratings=ratings).dataset)
    np.testing.assert_equal([rating for _, rating in sorted(found.items())], stars)
    assert sorted(user for user, _ in found) == ["a", "b"]


@pytest.mark.parametrize(
    ("options", "files", "message"),
    [
        (["--min-ratings=5"], {}, "lower --min-ratings"),
        (["--ignore=colour"], {}, "items.csv: no column is named 'colour'"),
        (["--kind=origin=range"], {}, "items.csv, row 2: Origin is a range, but holds no number"),
        (["--bins=price=20,10"], {}, "rising bounds"),
        ([], {"ratings": "user,item\n1,0007\n"}, "no 'item' (such as '0007') is among"),
        ([], {"ratings": "a,b\n7,007\n"}, "both 'a' and 'b' could be the items"),
        ([], {"ratings": "a,b,item\nx,y,7\n"}, "--user-column"),
        ([], {"ratings": "user,item,rating\n1,7,good\n"}, "row 2: rating holds no usable rating"),
        ([], {"items": "id;size\n7;2\n007;1.234\n"}, "row 3: the mark in '1.234' may separate"),
        ([], {"items": "id,title\n7,A\n007,B\n"}, "no column makes a facet"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(run, tmp_path, options, files, message):
    result = run(*options, **files)
    assert message in result.stderr.splitlines()[-1]
    assert result.exit_code != 0
    assert not (tmp_path / "dataset").exists()


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1,234", "5"], ",", [1234, 5]),
        (["1.234", "5"], "\t", [1.234, 5]),
        (["1.234", "0,5"], ";", [1234, 0.5]),
        (["1,234", "0,5"], ";", [1.234, 0.5]),
        (["1\u00a0234,5", "−2", "(3)", "1E+3", ".5"], ";", [1234.5, -2, -3, 1000, 0.5]),
        (["90 min", "80 mins", "2 h", "75", "1-2"], ",", [90, 80, np.nan, 75, np.nan]),
    ],
)
def test_numbers_as_people_write_them(cells, separator, numbers):
    np.testing.assert_equal(read_numbers(pd.Series(cells), separator).values.tolist(), numbers)


def test_a_doubtful_mark_needs_the_option():
    with pytest.raises(AmbiguousNumberError):
        read_numbers(pd.Series(["1,234"]), "\t")
    assert read_numbers(pd.Series(["1,234"]), "\t", ",").values.tolist() == [1.234]


def test_bins_end_on_round_numbers():
    labels = [bin.label for bin in make_bins(np.arange(1951.0, 2024), "year")]
    assert labels == ["before 1970", "1970-1979", "1980-1999", "2000-2009", "2010 or later"]
    labels = [bin.label for bin in make_bins(np.arange(1, 5.5, 0.5), "stars", [3, 3.5, 4.5])]
    assert labels == ["under 3 stars", "3 stars", "3.5-4 stars", "4.5 stars or more"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([1, 8, 1000]))
def test_any_numbers_get_valid_bins_that_tell_them_apart(wholes, divisor):
    numbers = np.array(wholes) / divisor
    bins = FacetSpec(kind=Kind.RANGE, bins=make_bins(numbers)).bins
    used = np.searchsorted([bin.below for bin in bins[:-1]], numbers, side="right")
    assert len(set(used)) >= min(2, len(set(wholes)))


def test_yelp_as_plain_tables(real_data, run):
    files = [
        (real_data / "yelp-70k" / f"{name}.csv").read_text() for name in ("items", "interactions")
    ]
    figures = json.loads(run(items=files[0], ratings=files[1]).stdout)
    assert (figures["items"], figures["ratings"], len(figures["facets"])) == (70_311, 422_638, 29)


def test_a_column_that_names_each_item_is_its_title(run):
    items = "SKU,Brand name,Plant name\n1,Acme,Ivy\n2,Acme,Fig\n3,Bloom,Aloe\n"
    catalog = run(items=items, ratings="customer,sku\na,1\na,2\nb,3\n").dataset.catalog
    assert (catalog.titles, catalog.ontology.item) == (("Ivy", "Fig", "Aloe"), "plant")
    assert list(catalog.ontology.facet_index) == ["brand_name"]
