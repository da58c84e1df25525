"""Markup and formulas in everything that people supply, followed through every page and export."""

import csv
import io
import re

import pytest
from bs4 import BeautifulSoup

from collector.models.campaigns import Campaign
from collector.models.invites import Invite
from tests.collector.people import Visitor, rows

MARKUP = "=1+<xss a='\"&{{7*7}}\\>"


def table(*lines):
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return io.BytesIO(text.getvalue().encode())


def is_text(html):
    return "<xss" not in html and "a='\"" not in html and "&amp;49" not in html


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_every_page_and_export(app, researcher, monkeypatch):
    monkeypatch.setattr("collector.work.validation.creating.GOLD_QUESTIONS", 4)
    header = ["id", "title", f"kind {MARKUP}", f"size {MARKUP}"]
    items = [[n, f"{MARKUP} {n}", f"{MARKUP} {'abc'[n % 3]}", n * 7] for n in range(12)]
    ratings = [["user", "item"], *([f"{MARKUP}{n % 4}", n] for n in range(12))]
    files = {"items": (table(header, *items), "<xss>.csv"), "ratings": (table(*ratings), "r.csv")}
    researcher.post("/datasets/new/tables", **files, name=MARKUP, item_name=MARKUP)
    said = dict.fromkeys(("name", "dataset", "contact", "consent"), MARKUP)
    researcher.post(
        "/campaigns/new", **said, dialogues=2, dialogues_per_bundle=1, gold_per_bundle=0
    )
    plan = {"recruiter": "link", "pay": "1", "budget": "9", "description": MARKUP}
    confirmed = researcher.post("/campaigns/1/launch", **plan, action="price").field("confirmed")
    researcher.post("/campaigns/1/launch", **plan, action="confirm", confirmed=confirmed)
    researcher.post("/campaigns/1/links", names=MARKUP).post("/accounts", name=MARKUP)

    (invite,) = rows(app, Invite)
    ann = Visitor.invited(app, invite)
    pages = [ann.client.get(f"/join/{invite.token}").text, ann.reload().html, ann.get_ready().html]
    while ann.has_task:
        pages.append(ann.write(f"{MARKUP} {' '.join(ann.values)} {'x' * len(pages)}").html)
    for name in ("bob", "cat"):
        voter = Visitor(app, rows(app, Campaign)[1], name).get_ready()
        while voter.has_task:
            pages.append(voter.html)
            voter.vote()
    assert all(is_text(page) and "&lt;xss" in page for page in pages)
    assert "xss" in researcher.get("/campaigns/1/export/templates.json").html
    researcher.post("/campaigns/1/workers/2/block", reason=MARKUP)

    waiting, seen, with_markup, sheets = ["/"], {"/"}, 0, 0
    while waiting:
        path = waiting.pop()
        response = researcher.get(path).response
        response.make_sequence()  # an export is streamed
        assert response.status_code == 200 and "xss" not in str(response.headers), path
        if response.mimetype == "text/csv":
            cells = [cell for row in csv.reader(io.StringIO(response.text)) for cell in row]
            assert not [cell for cell in cells if re.match(r"\s*[=+@]", cell)], path
            sheets += any("xss" in cell for cell in cells)
        elif response.mimetype == "text/html":
            assert is_text(response.text), path
            with_markup += "&lt;xss" in response.text
            links = BeautifulSoup(response.text, "html.parser").select("a[href^='/']")
            waiting += (found := {link["href"] for link in links} - seen)
            seen |= found
    assert with_markup > 15 and sheets >= 2
