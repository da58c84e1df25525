"""Who can reach what. A new route needs a login, unless it is added to a list here."""

import io
import re

import pytest

from collector.models.accounts import Account, LoginAttempt
from collector.models.sentences import Sentence
from collector.models.tasks import Lease, Task
from collector.models.workers import Submission
from collector.web import throttle
from tests.collector.databases import on_sqlite
from tests.collector.invariants import all_rows
from tests.collector.people import Researcher, Visitor, rows
from tests.collector.work.validation.validators import right_vote, wrong_vote
from trainer import limits

OPEN = {"/static/<path:filename>", "/login"}
BY_SECRET = {
    "/enter/<ticket>",
    "/join/<token>",
    "/arrive/<key>",
    "/work/<token>",
    "/work/<token>/draft",
    "/work/<token>/finished",
}


def requests_to(app, chosen, filler="1"):
    for rule in app.url_map.iter_rules():
        if chosen(rule.rule):
            path = re.sub(r"<[^>]*>", filler, re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule))
            yield from ((method, path) for method in rule.methods - {"OPTIONS"})


def needs_login(rule):
    return rule not in OPEN | BY_SECRET


@on_sqlite
def test_every_route_needs_a_login_or_a_secret(app, collect, arrive, researcher):
    assert {rule.rule for rule in app.url_map.iter_rules()} >= OPEN | BY_SECRET
    ann = arrive(collect(), "ann").write()
    token, before = ann.url.rpartition("/")[2], all_rows(app)
    requests = list(requests_to(app, needs_login))
    assert len(requests) > 80
    worker = app.test_client()  # who has been to their page and to the login form
    worker.get(ann.url.replace(token, "nothing"))
    csrf = re.search(r'name="csrf_token" value="(.*?)"', worker.get("/login").text)[1]
    for method, path in requests:
        given = {"token": token, "csrf_token": csrf}
        response = worker.open(path, method=method, query_string=given, data=given)
        assert response.status_code == 302 and response.location.startswith("/login"), path
    assert all_rows(app) == before


def test_a_wrong_secret_opens_nothing(app, collect, arrive):
    ann = arrive(collect(), "ann")
    token, before = ann.url.rpartition("/")[2], all_rows(app)
    for wrong in ("1", token[:-1], token.swapcase(), "%25", "%00", "' OR ''='"):
        for method, path in requests_to(app, BY_SECRET.__contains__, wrong):
            response = app.test_client().open(path, method=method, data={"step": ann.field("step")})
            assert response.status_code in (403, 404), path
    assert all_rows(app) == before


@on_sqlite
def test_every_change_needs_a_csrf_token(app, researcher):
    for method, path in requests_to(app, needs_login):
        if method == "POST":
            assert "CSRF" in researcher.client.post(path).text, path


@on_sqlite
def test_a_workers_token_reaches_their_own_task_alone(app, collect, arrive):
    campaign = collect()
    ann, bob = arrive(campaign, "ann"), arrive(campaign, "bob")
    ann.write("what ann wrote").autosave(1, text="what ann is writing")

    def her_work():
        found = all_rows(app, "lease", "submission", "task", "sentence")
        return found["lease"][0], found["submission"][0], found["task"], found["sentence"]

    before = her_work()
    hers = {"step": ann.field("step"), "worker_id": ann.worker_id, "token": ann.url[6:]}
    bob.autosave(9, **hers, text="overwritten")
    pages = [bob.send(**hers, text="in her name").html, bob.send(**hers, action="skip").html]
    pages.append(bob.client.get(bob.url, query_string=hers).text)
    assert not any("what ann" in page or hers["token"] in page for page in pages)
    assert her_work() == before


@on_sqlite
def test_a_gold_question_looks_like_any_other_and_gets_no_feedback(app, collect, arrive):
    def frame(response):
        """The response, apart from the sentence, what it had to say, and the counters."""
        html = re.sub(
            r'<div class="chat short">.*?(?=<fieldset class="answer")',
            "",
            response.text,
            flags=re.S,
        )
        html = re.sub(r'<div class="if-complete">.*?last word.</p>\s*</div>', "", html, flags=re.S)
        html = re.sub(r'<p class="cue".*|\d+(\.\d+)?|\s', "", html)
        return html, response.status_code, tuple(name for name, _ in response.headers)

    campaign = collect(votes_per_bundle=8, gold_per_bundle=4)
    arrive(campaign, "ann").write_dialogue().write_dialogue()
    bob, frames, kinds = arrive(campaign.validation, "bob"), set(), []
    while bob.has_task:
        (task,) = rows(app, Task, id=rows(app, Lease, state="held")[-1].task_id)
        frames.add(frame(bob.response))
        kinds.append(task.gold)
        assert task.content.keys() - {"garbled"} == rows(app, Task, gold=None)[-1].content.keys()
        bob.vote(**(wrong_vote if len(kinds) == 1 else right_vote)(app, bob))
    assert kinds.count(None) == 3 and len(kinds) == 8 and len(frames) == 1


@on_sqlite
def test_secrets_stay_out_of_the_log_and_the_exports(
    app, collect, arrive, researcher, caplog, monkeypatch
):
    campaign = collect()
    ann = arrive(campaign, "ann").write()
    arrive(campaign.validation, "bob").vote()
    exported = [
        researcher.get(f"/campaigns/{campaign.id}/export/{name}").html
        for name in ("sentences.csv", "sentences.jsonl", "votes.csv", "templates.json")
    ]
    app.testing = False
    monkeypatch.setattr("collector.work.flow.open_submission", lambda *_: 1 / 0)
    assert ann.reload().response.status_code == 500
    assert "Exception on /work/..." in caplog.text and rows(app, Sentence)[0].text in exported[1]
    (account,) = rows(app, Account)
    secrets = [app.config["SECRET_KEY"], account.session_key, account.password_hash]
    secrets += [submission.token for submission in rows(app, Submission)]
    assert not [secret for secret in secrets if secret in "".join([*exported, caplog.text])]


@pytest.fixture
def clock(monkeypatch):
    """The throttle's clock stands still, unless a test moves it."""

    class Clock:
        now = 6015

        def monotonic(self):
            return self.now

    monkeypatch.setattr(throttle, "time", Clock())
    return throttle.time


@on_sqlite
def test_one_flooded_link_is_refused_and_its_classmates_are_not(
    app, collect, arrive, clock, monkeypatch
):
    campaign = collect()
    ann, bob = arrive(campaign, "ann"), arrive(campaign, "bob")
    step = ann.field("step")
    monkeypatch.setattr(limits, "LINK_REQUESTS", 3)
    clock.now += 60
    assert [ann.reload().response.status_code for _ in range(4)] == [200, 200, 200, 429]
    before = all_rows(app)
    assert ann.send(step=step, text="too soon").response.headers["Retry-After"] == "45"
    assert all_rows(app) == before
    assert bob.write().response.status_code == 200
    clock.now += 45
    assert "in time" in ann.send(step=step, text="in time").text


@on_sqlite
def test_an_address_that_guesses_is_refused_but_real_links_work(
    app, collect, arrive, clock, monkeypatch
):
    monkeypatch.setattr(limits, "WRONG_GUESSES", 3)
    campaign = collect()
    ann, newcomer = arrive(campaign, "ann"), Visitor(app, campaign, "bob")
    assert "do not match" in Researcher(app).log_in("somebody", "a guess").text
    statuses = [app.test_client().get(f"/join/{guess}").status_code for guess in range(3)]
    assert statuses == [404, 404, 429]
    assert Researcher(app).log_in("somebody else", "a guess").response.status_code == 429
    assert len(rows(app, LoginAttempt)) == 1
    assert ann.write().response.status_code == 200
    assert newcomer.reload().response.status_code == 200
    assert newcomer.client.get(newcomer.url[:-1]).status_code == 429
    elsewhere = {"REMOTE_ADDR": "192.0.2.1"}
    assert newcomer.client.get(newcomer.url[:-1], environ_base=elsewhere).status_code == 404


@on_sqlite
def test_a_slow_sender_holds_no_lock(app, collect, arrive):
    class SlowBody(io.BytesIO):
        def readinto(self, buffer):
            seen.append(app.extensions["sqlalchemy"].session().in_transaction())
            return super().readinto(buffer)

    ann, seen = arrive(collect(), "ann"), []
    body = SlowBody(f"step={ann.field('step')}&text=slowly+sent".encode())
    page = ann.client.post(
        ann.url, input_stream=body, content_type="application/x-www-form-urlencoded"
    )
    assert "slowly sent" in page.text and seen and not any(seen)


def test_oversized_forms_names_and_uploads(app, collect, arrive, researcher, monkeypatch):
    ann = arrive(collect(), "ann")
    assert ann.send(text="x" * limits.WORKER_FORM_BYTES).response.status_code == 413
    assert researcher.post("/accounts", name="x" * limits.FORM_BYTES).response.status_code == 413
    for name in ("x" * (limits.NAME_LENGTH + 1), "nul\0"):
        assert "A name is text of up to" in Researcher(app).log_in(name, "a guess").text
    assert not rows(app, Sentence) and not rows(app, LoginAttempt)

    def upload(size):
        files = {name: (io.BytesIO(b"x" * size), "t.csv") for name in ("items", "ratings")}
        return researcher.get("/").post("/datasets/new/tables", **files).response.status_code

    assert upload(limits.FORM_BYTES) == 422  # read, and found to be no table
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10_000)
    assert upload(6_000) == 413


@on_sqlite
@pytest.mark.parametrize("name", ["../../outside.csv", "a/../../../outside.csv"])
def test_an_uploads_name_cannot_leave_its_folder(researcher, tmp_path, name):
    researcher.post("/datasets/new/folder", folder=(io.BytesIO(b"x"), name))
    assert "not a usable file name" in researcher.text and not list(tmp_path.rglob("outside.csv"))
