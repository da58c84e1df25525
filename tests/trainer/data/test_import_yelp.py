import json
from collections import Counter

import pytest
from click.testing import CliRunner

from trainer.__main__ import main
from trainer.data.dataset import load_dataset
from trainer.data.readers import yelp
from trainer.errors import InputError

PLACE = {"business_id": "b", "name": "Fig", "state": "IN", "stars": 4.5, "review_count": 21}
NATIVE = PLACE | {
    "city": "Saint Louis",
    "categories": ["Restaurants", "American (New)"],
    "attributes": {
        "Price Range": 2,
        "Take-out": True,
        "Wi-Fi": "no",
        "Alcohol": "none",
        "Good for Kids": False,
        "Good For Kids": False,
        "Accepts Credit Cards": {},
        "Parking": {"garage": True, "lot": False, "valet": True},
    },
}
PRINTED = PLACE | {
    "city": "St Louis",
    "categories": "Restaurants, American (New)",
    "attributes": {
        "RestaurantsPriceRange2": "2",
        "RestaurantsTakeOut": "True",
        "WiFi": "'no'",
        "Alcohol": "u'none'",
        "GoodForKids": "False",
        "BusinessAcceptsCreditCards": "None",
        "Ambience": None,
        "BusinessParking": "{u'garage': True, 'lot': None, 'valet': True}",
    },
}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def review(user, business, stars, date="2020-01-01"):
    return {"user_id": user, "business_id": business, "stars": stars, "date": date, "text": "é\n"}


@pytest.fixture
def folder(tmp_path):
    garage = PLACE | {"business_id": "garage", "categories": "Automotive, Food Trucks"}
    bare = {"business_id": "bare", "categories": None, "attributes": None}
    write_lines(tmp_path / "yelp_academic_dataset_business.json", [PRINTED, garage, bare])
    reviews = [review("u", "b", 2, "2021-05-01"), review("u", "b", 5), review("v", "b", None)]
    write_lines(tmp_path / "review.json", reviews + [review("u", "garage", 1)] * 50)
    return tmp_path


def run(folder, *options):
    return CliRunner().invoke(
        main, ["import", "yelp", str(folder), f"--out={folder}/out", *options]
    )


@pytest.mark.parametrize("business", [NATIVE, PRINTED])
def test_every_generation_gives_the_same_values(tmp_path, business):
    _, values = yelp.read_businesses(write_lines(tmp_path / "b.json", [business]), Counter())
    assert values.groupby("facet")["value"].agg(list).to_dict() == {
        "category": ["New American"],
        "city": ["St. Louis"],
        "state": ["Indiana"],
        "rating": ["4.5"],
        "review_count": ["21"],
        "price": ["moderate"],
        "takeout": ["yes"],
        "wifi": ["no"],
        "alcohol": ["alcohol-free"],
        "kids": ["no"],
        "parking": ["garage", "valet"],
    }


def test_none_is_not_a_place_without_alcohol(tmp_path):
    path = write_lines(tmp_path / "b.json", [PRINTED | {"attributes": {"Alcohol": "None"}}])
    assert "alcohol" not in set(yelp.read_businesses(path, Counter())[1]["facet"])


def test_the_latest_review_counts_and_the_rest_is_reported(folder, monkeypatch):
    monkeypatch.setattr(yelp, "REVIEW_BLOCK_BYTES", 256)
    assert run(folder, "--min-ratings=0").exit_code == 0
    dataset = load_dataset(folder / "out")
    assert [r for pairs in dataset.pairs.values() for r in pairs.ratings] == [2]
    assert dataset.catalog.values_of(0)["review_count"] == ["21-50 reviews"]
    assert dataset.about.left_out == {
        "businesses of other types": 2,
        "reviews of other businesses": 50,
        "reviews without a user, a business or stars": 1,
        "earlier ratings of the same pair": 1,
    }


def test_the_presets(folder):
    assert len(yelp.read_yelp(folder).spec.facets) == 23
    five = ["category", "state", "city", "price", "rating"]
    assert list(yelp.read_yelp(folder, "chapter-4").spec.facets) == five


def test_a_minimum_that_leaves_nothing_names_its_option(folder):
    assert "--min-ratings" in run(folder).stderr
    assert not (folder / "out").exists()


def test_a_damaged_review_is_located(folder, monkeypatch):
    monkeypatch.setattr(yelp, "REVIEW_BLOCK_BYTES", 256)
    with (folder / "review.json").open("a") as file:
        file.write('{"user_id": "u", "busi\n')
    with pytest.raises(InputError, match=r"review\.json, line 54: "):
        yelp.read_yelp(folder)
    (folder / "review.json").unlink()
    assert "no file named review.json" in run(folder).stderr


@pytest.mark.parametrize("year", ["2014", "2019", "2022"])
def test_real_releases_have_every_facet(real_data, year):
    _, values = yelp.read_businesses(real_data / "yelp" / year / "business.json", Counter())
    assert values["facet"].nunique() == 23
