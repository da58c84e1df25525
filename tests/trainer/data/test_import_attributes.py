import pytest

from trainer.data.importing import import_source
from trainer.data.readers.attributes import read_attributes
from trainer.errors import InputError


def test_splits_are_kept_with_every_item_and_user(tmp_path):
    files = {
        "item_attributes": "item,attribute\n0,2\n0,10\n1,2\nunrated,3\n",
        "train": "user,item\na,0\na,1\n",
        "valid": "user,item\nb,0\n",
        "test": "user,item\nc,plain\n",
        "user_likes": "user,attribute\nd,99\n",
    }
    for name, content in files.items():
        (tmp_path / f"{name}.csv").write_text(content)
    dataset = import_source(read_attributes(tmp_path), tmp_path / "out")
    assert dataset.catalog.ids == ("0", "1", "unrated", "plain")
    assert dataset.catalog.ontology.values == ("10", "2", "3")
    assert dataset.catalog.values_of(0) == {"attribute": ["10", "2"]}
    assert {
        split: [dataset.user_ids[user] for user in pairs.users]
        for split, pairs in dataset.pairs.items()
    } == {"train": ["a", "a"], "dev": ["b"], "test": ["c"]}

    (tmp_path / "valid.csv").unlink()
    with pytest.raises(InputError, match=r"valid\.csv: No such file"):
        read_attributes(tmp_path)


@pytest.mark.parametrize(("name", "attributes"), [("lastfm", 33), ("lastfm-star", 8438)])
def test_lastfm(real_data, tmp_path, name, attributes):
    figures = import_source(read_attributes(real_data / name), tmp_path / "out").describe()
    assert (figures["users"], figures["items"], figures["ratings"]) == (1801, 7432, 76_693)
    assert figures["facets"] == {"attribute": attributes}
