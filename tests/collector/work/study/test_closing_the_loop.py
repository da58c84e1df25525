import pytest
from click.testing import CliRunner

from collector.models.sentences import Sentence
from collector.models.studies import Fault, StudyTurn
from collector.sentences.standing import record_of
from collector.work.study.faults import fault_in, news
from tests.collector.databases import on_sqlite
from tests.collector.people import rows
from tests.collector.work.study.people import answer_to, meet, secrets_of
from trainer.__main__ import main as trainer
from trainer.chat.interview import Interview
from trainer.core import talker
from trainer.language.templates import read_templates
from trainer.language.turns import read_turns
from trainer.runs import load_run
from trainer.settings import IMPATIENT

TARGET = {"genre": ["Comedy", "Drama"], "year": ["80s"]}


def understood(values=None, excluded=None, dontknow=()):
    return {"values": values or {}, "excluded": excluded or {}, "dontknow": list(dontknow)}


@pytest.mark.parametrize(
    ("now", "requested", "fault"),
    [
        (understood({"genre": ["Drama"]}), None, None),
        (understood({"year": ["70s", "80s"]}), "year", None),
        (understood(dontknow=["director"]), "director", None),
        (understood(excluded={"genre": ["Horror"]}), "genre", None),
        (understood(), None, Fault.NOT_UNDERSTOOD),
        (understood({"genre": ["Drama"]}), "year", Fault.NOT_UNDERSTOOD),
        (understood({"genre": ["Horror"]}), None, Fault.CONTRADICTS),
        (understood(excluded={"genre": ["Drama"]}), None, Fault.CONTRADICTS),
        (understood(dontknow=["year"]), "year", Fault.CONTRADICTS),
    ],
)
def test_a_turn_is_judged_against_the_target(now, requested, fault):
    assert fault_in(news(None, now), requested, TARGET) is fault


def test_an_earlier_mistake_is_not_held_against_a_later_turn():
    before = understood({"genre": ["Horror"]})
    now = understood({"genre": ["Horror"], "year": ["80s"]})
    assert fault_in(news(before, now), "year", TARGET) is None


def say_of_the_city(app, person, text):
    """Answer the question for the city with `text`. Returns the target's city."""
    meet(app, person, "rule-agent").begin()
    while "city" not in person.question:
        person.send(text=answer_to(person.question, person.wanted))
    person.send(text=text)
    return secrets_of(app, person)[1]["facets"]["city"][0]


@on_sqlite  # most of its time is training
def test_a_misread_phrase_is_validated_and_then_read_rightly(
    app, open_study, join, arrive, researcher, sample_run, tmp_path
):
    def cities_heard(run, user):
        said = talker.Message(
            speaker="user", text="something to eat in old smokestack town"
        )  # unasked
        reply = Interview(run, IMPATIENT).reply(talker.Dialogue(turns=[said], user=user))
        return reply.understood.get("city")

    campaign = open_study()
    ann = join(campaign, "ann")
    city = say_of_the_city(app, ann, "I live in old smokestack town")
    user = secrets_of(app, ann)[1]["user"]
    assert cities_heard(sample_run, user) is None
    assert f"city: {city}" in researcher.get("/studies/1/misread").text

    researcher.post("/studies/1/misread")
    assert not arrive(campaign.validation, "ann").has_task
    for name in ("bob", "cat"):
        voter = arrive(campaign.validation, name)
        assert (voter.sentence, voter.values) == ("I live in old smokestack town", [city])
        voter.vote(**{"mark:city:10": "on", "mark:city:25": "on"})

    files = {name: tmp_path / name for name in ("templates.json", "turns.jsonl")}
    for name, path in files.items():
        path.write_bytes(researcher.get(f"/campaigns/1/export/{name}").response.data)
    templates, (turn,) = read_templates(files["templates.json"]), read_turns(files["turns.jsonl"])
    assert [template.text for template in templates.templates] == ["I live in <CITY>"]
    assert [(a.value, a.phrases) for a in templates.aliases] == [(city, ("old smokestack town",))]
    assert (turn.inform, turn.requested) == ({"city": city}, ["city"])

    options = ["--templates", files["templates.json"], "--turns", files["turns.jsonl"], "--quick"]
    words = ["train", sample_run.data.dataset.folder, *options, "--out", tmp_path / "next"]
    assert CliRunner().invoke(trainer, list(map(str, words))).exit_code == 0
    assert cities_heard(load_run(tmp_path / "next"), user) == [city]


def test_a_contradiction_is_sent_with_the_targets_value_and_what_was_heard_rightly(
    app, open_study, join, researcher
):
    ann = join(open_study(), "ann").send()
    cuisine, city = ann.wanted["cuisine"].split(", ")[0], ann.wanted["city"]
    ann.send(text=f"{cuisine} food in {'Denver' if city != 'Denver' else 'Austin'}")
    assert rows(app, StudyTurn)[0].fault is Fault.CONTRADICTS
    researcher.post("/studies/1/misread").post("/studies/1/misread")
    (sentence,) = rows(app, Sentence)
    assert sentence.schema == {"inform": {"city": city, "cuisine": cuisine}}


def test_a_researcher_may_choose_the_meaning_or_ignore_a_turn(app, open_study, join, researcher):
    ann = meet(app, join(open_study(), "ann"), "rule-agent").begin("the usual").send(text="hm")
    price = f"price={ann.wanted['price range']}"
    researcher.post("/studies/1/misread/2", action="ignore")
    assert "no such value" in researcher.post("/studies/1/misread/1", meaning="price=free").text
    assert "A turn appears here" in researcher.post("/studies/1/misread/1", meaning=price).text
    assert "already" in researcher.post("/studies/1/misread/1", meaning=price).text
    assert "Sent as price range" in researcher.text and "waiting for votes" in researcher.text
    assert [each.schema for each in rows(app, Sentence)] == [{"inform": dict([price.split("=")])}]


def test_only_likely_meanings_are_sent_once_and_none_counts_against_its_author(
    app, open_study, join, researcher
):
    campaign = open_study()
    ann, bob = (meet(app, join(campaign, name), "rule-agent") for name in ("ann", "bob"))
    ann.begin("hi there").send(text="oh, hello").send(text="the usual")
    bob.begin("good day").send(text="The usual!")
    page = researcher.get("/studies/1/misread")
    assert page.text.count("No likely meaning") == 3
    assert "Choose a meaning" in page.post("/studies/1/misread/1", meaning="").text
    assert "no likely meaning: 4" in page.post("/studies/1/misread").text
    sent = rows(app, Sentence)
    assert {each.text for each in sent} == {"the usual"} and not rows(app, StudyTurn, handled=False)

    page.post("/campaigns/1/sentences", verdict="reject", sentence=[each.id for each in sent])
    assert rows(app, Sentence, status="rejected")
    with app.app_context():
        assert not record_of([ann.worker_id])[ann.worker_id]
