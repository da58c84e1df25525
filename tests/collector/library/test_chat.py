import pytest

from collector import library
from collector.app import create_app
from collector.core.database import db
from collector.models.chats import Exchange
from tests.collector.dashboard.pages import press
from tests.collector.people import rows
from trainer.chat.conversation import Chat


@pytest.fixture
def say(app, researcher, sample_run):
    with app.app_context():
        library.add_run(sample_run.folder, "agent")
        db.session.commit()
    researcher.post("/runs/1/chats")
    return lambda **form: researcher.post(
        "/chats/1", **{"position": researcher.field("position")} | form
    )


def test_the_page_shows_what_was_understood_the_list_and_suggestions(app, say, sample_dataset):
    assert "cuisineThai Take back" in say(text="I want Thai food").text
    page = say(text="recommend something")
    reply = rows(app, Exchange)[-1].reply
    assert reply["items"] and reply["suggestions"]
    assert all(f"<li>{item['title']}</li>" in page.html for item in reply["items"])
    assert all(suggestion in page.text for suggestion in reply["suggestions"])
    assert "Take back" not in say(text="", suggestion="forget cuisine").text


def test_another_process_continues_the_chat(app, say, researcher, tmp_path, database_url):
    say(text="I want Thai food")
    researcher.client.application = create_app(tmp_path / "home", database_url)
    say(text="in Denver")
    assert rows(app, Exchange)[-1].reply["understood"] == {"cuisine": ["Thai"], "city": ["Denver"]}


def test_a_message_sent_twice_counts_once(app, say):
    say(text="I want Thai food")
    say(text="I want Thai food", position="0")
    assert len(rows(app, Exchange)) == 1


def test_a_chat_whose_agent_fails_keeps_its_transcript_and_can_be_retried(app, say, monkeypatch):
    def time_out(*_):
        raise TimeoutError

    say(text="I want Thai food")
    with monkeypatch.context() as patch:
        patch.setattr(Chat, "reply", time_out)
        page = say(text="in Denver")
    assert "did not answer" in page.get("/chats/1").text
    assert "I want Thai food" in page.text and page.field("text") == "in Denver"
    assert "did not answer" not in say(text="in Denver").text
    assert [bool(exchange.reply) for exchange in rows(app, Exchange)] == [True, True]


def test_an_unknown_user_is_named(say, researcher):
    assert "no user 'nobody'" in researcher.post("/runs/1/chats", user="nobody").text


def test_a_message_from_an_older_page_stays_in_the_box(app, say, researcher):
    say(text="I want Thia food")
    page = say(text="I want Thai food", position="0")
    assert "“I want Thia food” had already been stored" in page.text
    assert page.field("text") == "I want Thai food" and len(rows(app, Exchange)) == 1
    assert say(text="I want Thai food").field("text") == "" and len(rows(app, Exchange)) == 2
    assert say(text="in Den", suggestion="forget cuisine").field("text") == "in Den"
    researcher.post("/chats/1/delete")
    assert "has been deleted" in say(text="in Denver").text and "in Denver" in researcher.text


def test_past_chats_are_listed_in_pages_and_deleted(app, say, researcher, monkeypatch):
    monkeypatch.setattr("collector.dashboard.common.PAGE_SIZE", 1)
    say(text="I want Thai food")
    researcher.post("/runs/1/chats").post("/chats/2", text="in Denver", position=0)
    researcher.post("/runs/1/chats")
    assert "2 past chats" in researcher.get("/runs/1").text
    assert "in Denver" in researcher.get("/chats").text and "1 message ·" in researcher.text
    assert "Thai" not in researcher.text and "Thai" in researcher.get("/runs/1/chats?page=2").text
    assert "in Denver" in press(researcher, "Delete this chat").text
    assert "is deleted" in researcher.post("/chats/1/delete").text
    assert [exchange.text for exchange in rows(app, Exchange)] == ["in Denver"]
