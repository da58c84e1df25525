"""Edits of facets that meet: from older forms, at the same moment, and with equal labels."""

from collector import library
from collector.core.database import db
from collector.library import facet_edits
from collector.models.library import StoredDataset
from tests.collector.dashboard.pages import prepare, press
from tests.collector.dashboard.test_datasets import opened, upload
from tests.collector.people import rows
from trainer.data.spec import DomainSpec

COLOUR, PRICE = "/datasets/1/facets/0", "/datasets/1/facets/1"


def newest(app, facet):
    return opened(app).catalog.ontology.facet(facet)


def test_an_older_form_adds_to_the_edits_before_it(app, researcher):
    upload(researcher)
    press(researcher.get(COLOUR), "Save", label="shade")
    press(researcher.get(PRICE), "Save", label="cost")
    press(researcher.get(COLOUR), "Save", questions="Which one?")
    colour = newest(app, "colour")
    assert (colour.label, colour.questions) == ("shade", ("Which one?",))
    assert newest(app, "price").label == "cost"
    assert "changes nothing" in press(researcher.get(COLOUR), "Save", label="shade").text

    page = press(researcher.get(COLOUR), "Save", label="hue")
    assert "“Label” became “shade”" in page.text and page.field("label") == "hue"
    assert len(rows(app, StoredDataset)) == 4
    press(page, "Save")
    assert (newest(app, "colour").label, newest(app, "colour").questions) == (
        "hue",
        ("Which one?",),
    )

    assert "Not saved yet" in press(researcher.get(PRICE), "Save", leave_out="on").text
    press(researcher, "Save")
    assert "was left out" in press(researcher.get(PRICE), "Save", bounds="9", bin_names="").text
    press(researcher, "Save")
    assert len(newest(app, "price").values) == 2 and newest(app, "colour").label == "hue"


def test_two_edits_at_once_are_both_kept(app, researcher, monkeypatch):
    upload(researcher)
    slower, load = prepare(researcher.get(COLOUR), "Save", label="shade"), facet_edits.load_dataset

    def overtaken(*arguments):
        monkeypatch.undo()
        with app.app_context():
            (stored,) = library.latest_datasets()
            edit = facet_edits.unedited(opened(app), "price").model_copy(update={"label": "cost"})
            facet_edits.revise(stored, "price", edit)
            db.session.commit()
        return load(*arguments)

    monkeypatch.setattr(facet_edits, "load_dataset", overtaken)
    slower()
    assert [newest(app, facet).label for facet in ("colour", "price")] == ["shade", "cost"]


def test_a_stored_pair_of_labels_opens_and_no_new_one_is_made(app, researcher, monkeypatch):
    items = "id,colour,size kg,size lb\n" + "".join(
        f"{n},c{n % 2}x,{n},{2 * n}\n" for n in range(40)
    )
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(DomainSpec, "sharing_label", lambda *_: [])
        upload(researcher, items)
    assert [each.label for each in opened(app).catalog.ontology.facets][1:] == ["size", "size"]
    assert "Saved" in press(researcher.get(PRICE), "Save", questions="How heavy?").text
    page = press(researcher.get(COLOUR), "Save", label="Size")
    assert "would both be called 'Size'" in page.text and page.field("label") == "Size"

    upload(researcher, items)
    assert [each.label for each in opened(app).catalog.ontology.facets][1:] == [
        "size kg",
        "size lb",
    ]
