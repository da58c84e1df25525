"""Every page in Chromium: accessible, as wide as a phone, and with nothing from outside."""

import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from flask import template_rendered

from collector.dashboard.login import entrance_path
from collector.models.accounts import Account
from collector.models.invites import Invite
from collector.models.library import StoredRun
from tests.collector.databases import on_postgresql, on_sqlite
from tests.collector.people import Visitor, rows

PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1200, "height": 800}
WORKER_PAGE_BYTES = 60_000
INLINE = "[style], style, script:not([src]), [onclick], [onsubmit], [onchange]"
LOADED = "performance.getEntriesByType('resource').map(each => each.name)"
OWN_BYTES = "performance.getEntriesByType('navigation')[0].decodedBodySize"


class Inspector:
    def __init__(self, page):
        self.page, self.faults = page, []

    def visit(self, *paths):
        for path in paths:
            self.page.goto(path)
            self.check()

    def check(self):
        page = self.page
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        found = Axe().run(page).response["violations"]
        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        found += page.evaluate("axe.run({runOnly: ['color-contrast']})")["violations"]
        faults = [
            f"{each['id']}: {each['nodes'][0]['html']}"
            for each in found
            if each["impact"] in ("serious", "critical")
        ]
        faults += ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
        faults += ["inline style or script"] * page.locator(INLINE).count()
        page.set_viewport_size(DESKTOP)
        page.emulate_media(color_scheme="light")
        loaded = set(page.evaluate(LOADED))
        faults += [url for url in loaded if urlsplit(url).netloc != urlsplit(page.url).netloc]
        if re.search("/(work|join)/", page.url):
            sizes = [page.evaluate(OWN_BYTES), *(len(page.request.get(u).body()) for u in loaded)]
            assert len(sizes) >= 4 and all(sizes)  # itself, the stylesheet and two scripts
            faults += [f"too heavy: {sizes}"] * (sum(sizes) >= WORKER_PAGE_BYTES)
        self.faults += [f"{page.url}: {fault}" for fault in faults]


@pytest.fixture
def inspector(app, open_page, researcher):
    return Inspector(open_page(entrance_of(app), viewport=DESKTOP))


def entrance_of(app):
    with app.app_context():
        return entrance_path(rows(app, Account)[0])


def pages_of(app):
    """The templates that are whole pages, as no other builds on them."""
    env = app.jinja_env
    sources = {name: env.loader.get_source(env, name)[0] for name in env.list_templates()}
    everything = "".join(sources.values())
    return {name for name in sources if f'"{name}"' not in everything}


@on_sqlite
def test_the_inspection_finds_faults(inspector):
    inspector.page.evaluate("document.querySelector('main').innerHTML = '<input size=200><img>'")
    inspector.check()
    assert len(inspector.faults) >= 2


@on_postgresql
def test_every_page(
    app, inspector, researcher, collect, open_study, join, jobs_inline, monkeypatch
):
    drawn = set()
    template_rendered.connect(lambda _, template, **__: drawn.add(template.name), app, weak=False)
    monkeypatch.setattr("collector.jobs.training.MEASURED_DIALOGUES", 100)
    page, visit = inspector.page, inspector.visit
    visit("/datasets", "/datasets/new", "/campaigns", "/login", "/nowhere")

    campaign, study = collect(dialogues_per_bundle=1), open_study(questionnaire=True)
    here = f"/campaigns/{campaign.id}"
    visit("/datasets/1", "/datasets/1/facets/3", "/campaigns/new", f"{here}/launch")
    page.get_by_label("Pay", exact=True).fill("2")
    page.get_by_label("Budget", exact=True).fill("20")
    page.get_by_role("button", name="See the cost").click()
    inspector.check()
    page.get_by_label("Spend up to").check()
    page.get_by_role("button", name="Launch").click()
    researcher.post(f"{here}/links", names="ann")

    (invite,) = rows(app, Invite)
    visit(f"/join/{invite.token}")
    ann = Visitor.invited(app, invite)
    visit(ann.url)
    visit(ann.get_ready().write().url)
    visit(ann.write_dialogue().url)
    bob = Visitor(app, campaign.validation, "bob").get_ready()
    visit(bob.url)
    while bob.has_task:
        bob.vote()
    visit(bob.url)
    researcher.post(f"{here}/sentences", verdict="accept", sentence=[1, 2, 3])
    researcher.get(f"{here}/export/templates.json")
    visit(*(f"{here}/{tab}" for tab in ("payments", "links", "sentences", "workers", "workers/1")))
    visit(here, f"{here}/variety", "/sentences/1")

    cat = join(study, "cat")
    visit(cat.url)
    visit(cat.send().url)
    visit(cat.send(text="somewhere with grits and greens").answer_all().url)
    visit(cat.pick(1).url)
    cat.send().play()
    tabs = ("", "/results?run=rule-agent", "/transcripts", "/transcripts/1", "/misread")
    visit("/studies", "/studies/new", *(f"/studies/{study.id}{tab}" for tab in tabs))

    researcher.post("/runs/1/measure").post("/runs/2/measure").post("/runs/1/chats")
    researcher.post("/chats/1", text="Thai food, just recommend something", position=0)
    runs = "&".join(f"runs={run.fingerprint}" for run in rows(app, StoredRun))
    visit("/runs", "/runs/new", "/runs/1", f"/runs/compare?{runs}", "/jobs/1", "/chats/1")
    visit("/chats", "/chats/2", "/", "/accounts", "/audit")
    visit(f"{here}/manage", f"{here}/preview", f"{here}/edit")
    assert not inspector.faults
    assert pages_of(app) - drawn <= {"dashboard/overview.html"}  # only a new kind of work has it
