import json
import shutil

import pytest

from trainer.common import storage
from trainer.data.dataset import load_dataset
from trainer.errors import InputError


@pytest.fixture
def folder(sample_dataset, tmp_path):
    return shutil.copytree(sample_dataset.folder, tmp_path / "dataset")


def edit(folder, old, new):
    spec = folder / "facets.toml"
    assert old in spec.read_text()
    spec.write_text(spec.read_text().replace(old, new, 1))


def test_edited_bins_apply_and_change_the_fingerprint(sample_dataset, folder):
    edit(folder, '"under 3.5 stars", below = 3.5', '"poor", below = 3.2')
    edited = load_dataset(folder)
    assert edited.fingerprint != sample_dataset.fingerprint
    column = edited.catalog.ontology.value_index["rating", "poor"]
    assert 0 < edited.catalog.has[:, column].sum() < sample_dataset.catalog.has[:, column].sum()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("below = 3.5", "below = 9", "facets.rating: the bins' bounds must rise"),
        ("questions =", "question =", "facets.cuisine.question"),
        ("[facets.meal]", "[facets.meals]", "facets.meals: the items have no such facet"),
        ("Barbecue =", "Barbeque =", "no item has the value 'Barbeque'"),
        ('item = "restaurant"', "item = restaurant", "line"),
    ],
)
def test_a_bad_edit_is_named(folder, old, new, cause):
    edit(folder, old, new)
    with pytest.raises(InputError, match=r"facets\.toml") as error:
        load_dataset(folder)
    assert cause in str(error.value)


def test_damage_and_newer_formats_are_refused(folder):
    (folder / "ratings.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"ratings\.parquet: damaged"):
        load_dataset(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="newer Facetalk"):
        load_dataset(folder)


def test_an_import_replaces_its_own_output_but_never_a_users_work(trainer, folder):
    trainer("import", "sample", "--items", 50, "--out", folder)
    assert load_dataset(folder).catalog.n_items == 50
    edit(folder, "Do you need delivery?", "Shall it come to you?")
    assert "would lose facets.toml" in trainer("import", "sample", "--out", folder, fails=True)


def test_a_failed_write_leaves_the_earlier_folder_whole(sample_dataset, folder):
    with pytest.raises(OSError, match="full"), storage.writing_folder(folder, "dataset") as draft:
        (draft / "half").write_text("")
        raise OSError("disk full")
    assert load_dataset(folder).fingerprint == sample_dataset.fingerprint
    assert list(folder.parent.iterdir()) == [folder]


def test_the_seed_decides_the_data(trainer, tmp_path):
    def fingerprint(name, seed):
        words = (
            "import",
            "sample",
            "--items",
            40,
            "--seed",
            seed,
            "--json",
            "--out",
            tmp_path / name,
        )
        return json.loads(trainer(*words))["fingerprint"]

    assert fingerprint("a", 1) == fingerprint("b", 1) != fingerprint("c", 2)
