import pytest
import sqlalchemy as sa

from collector.app import create_app
from collector.core.database import db
from collector.models.campaigns import Campaign
from collector.models.sentences import Sentence
from collector.models.tasks import Lease, Task
from collector.models.workers import ConsentForm, PlaceState, Submission
from collector.sentences.prompts import prompt_for, spell_out
from collector.sentences.writing import writing_flags
from tests.collector.people import Visitor, rows
from trainer.data.ontology import Ontology
from trainer.language.turns import Schema


def test_consent_comes_first_and_is_stored_with_its_words(app, collect):
    ann = Visitor(app, collect(consent="We keep your words.", contact="Room 12"), "ann").reload()
    assert "We keep your words." in ann.text and "Room 12" in ann.text
    ann.send(step="1.0", text="skipping ahead")
    assert not rows(app, Lease)
    ann.consent()
    with app.app_context():
        form = db.session.get(ConsentForm, rows(app, Submission)[0].consent_version)
    assert "We keep your words." in form.text and "Contact: Room 12" in form.text


def test_nobody_consents_to_terms_that_they_did_not_see(app, collect):
    campaign = collect()
    ann = Visitor(app, campaign, "ann").reload()
    with app.app_context():
        db.session.get(Campaign, campaign.id).consent = "Quite other terms."
        db.session.commit()
    assert "changed" in ann.send(action="consent", version=ann.field("version")).text
    assert rows(app, Submission)[0].consented_at is None


def test_declining_ends_the_visit(app, collect):
    Visitor(app, collect(), "ann").reload().send(action="finish")
    assert rows(app, Submission)[0].state is PlaceState.DECLINED


def test_practice_gives_feedback_stores_nothing_and_is_done_once(app, collect):
    campaign = collect(dialogues_per_bundle=1)
    ann = Visitor(app, campaign, "ann").consent()
    assert "Practice 1 of 2" in ann.text
    assert "Write a few words" in ann.send(text="").text
    assert campaign.briefing["practice"][0]["text"] in ann.write().text
    assert "Task 1 of 1" in ann.reload().write().reload().text
    assert not rows(app, Sentence)
    ann.write_dialogue()
    assert "Task 1 of 1" in Visitor(app, campaign, "ann").consent().text


@pytest.mark.parametrize(
    ("meaning", "words"),
    [
        ({"inform": {"cuisine": "Thai"}}, ["cuisine is Thai"]),
        ({"exclude": {"price": "cheap"}}, ["price range must not be cheap"]),
        ({"inform": {"delivery": "no"}, "dontknow": ["city"]},
         ["you do not want delivery", "you have no preference about city"]),
        ({"inform": {"city": "Denver"}, "changed": ["city"]},
         ["you changed your mind, and city is now Denver"]),
        ({"inform": {"rating": ["under 3.5 stars", "3.5-4 stars"]}}, ["rating is under 4 stars"]),
        ({}, ["you are grateful"]),
    ],
)  # fmt: skip
def test_schemas_are_shown_in_plain_words(sample_dataset, meaning, words):
    prompt = prompt_for(Schema(**meaning), sample_dataset.catalog.ontology)
    assert list(map(spell_out, prompt["cues"])) == words


def test_catalog_values_stay_text(app, collect, arrive):
    campaign = collect(dialogues=1)
    films = Ontology.from_values({"movie": ["<Up>"]})
    turns = [prompt_for(Schema(agent="x<y?", inform={"movie": "<Up>"}), films)]
    with app.app_context():
        db.session.get(Task, 1).content = {"turns": turns}
        db.session.commit()
    assert "x<y? Tell them: movie is <Up>" in arrive(campaign, "ann").text


def test_checks_refuse_kindly_and_keep_the_text(app, collect, arrive):
    ann = arrive(collect(), "ann").write("Anything good, please!")
    cues = rows(app, Task)[0].content["turns"][1]["cues"]
    copied = "Tell them: " + ", and ".join(map(spell_out, cues))
    for text, reason in [
        (" ?! ", "Write a few words"),
        (copied.upper(), "copies the instruction"),
        ("anything good please", "wrote exactly that before"),
        ("word " * 80, "under 300 characters"),
    ]:
        assert reason in ann.send(text=text).text
        assert (ann.response.status_code, ann.field("text")) == (422, text)
    assert len(rows(app, Sentence)) == 1


def test_a_sentence_need_not_hold_the_literal_value(app, collect, arrive):
    arrive(collect(), "ann").write("something\x00 easy on\nthe wallet ")
    assert rows(app, Sentence)[0].text == "something easy on the wallet"


def test_a_worker_needs_no_cookie_and_resumes_after_a_restart(
    app, collect, arrive, tmp_path, database_url
):
    ann = arrive(collect(), "ann").write("to begin with")
    step = ann.field("step")
    ann.autosave(2, text="half a thought")
    ann.autosave(1, text="half")  # overtaken on its way
    ann.client = create_app(tmp_path / "home", database_url).test_client(use_cookies=False)
    assert (ann.reload().field("step"), ann.field("text")) == (step, "half a thought")
    assert "to begin with" in ann.text
    assert "Set-Cookie" not in ann.response.headers


def test_an_answer_that_could_not_be_saved_is_not_acknowledged(app, collect, arrive):
    def full_disk(connection):
        raise sa.exc.OperationalError("COMMIT", None, Exception("database or disk is full"))

    ann = arrive(collect(dialogues_per_bundle=1), "ann")
    while ann.values != ["grateful"]:
        ann.write()
    before, step = len(rows(app, Sentence)), ann.field("step")
    with app.app_context():
        engine = db.engine
    sa.event.listen(engine, "commit", full_disk)
    ann.write("many thanks")
    sa.event.remove(engine, "commit", full_disk)
    assert (ann.response.status_code, ann.response.history) == (503, ())
    assert (len(rows(app, Sentence)), rows(app, Submission)[0].is_working) == (before, True)

    ann.write("many thanks", step=step)
    assert ann.response.request.path.endswith("/finished")
    assert rows(app, Sentence)[-1].text == "many thanks"


@pytest.mark.parametrize(
    ("seconds", "keystrokes", "pasted", "flags"),
    [
        (12, 45, 0, set()),
        (3, 0, 0, set()),  # dictated
        (12, None, None, set()),  # no script ran
        (12, 30, 12, set()),  # only the name was pasted
        (12, 0, 42, {"pasted"}),
        (0.5, 45, 0, {"fast"}),
    ],
)
def test_flags(seconds, keystrokes, pasted, flags):
    text = "I would love to eat out in Philadelphia :)"
    assert set(writing_flags(text, len("Philadelphia"), seconds, keystrokes, pasted) or {}) == flags
