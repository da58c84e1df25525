"""Long names and long lists of details, at a phone's width."""

import pytest

from collector.models.campaigns import Campaign
from collector.models.tasks import Task
from tests.collector.dashboard.test_drafts import change
from tests.collector.dashboard.test_pages import PHONE, entrance_of
from tests.collector.people import rows

LONG = "W" * 120


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_long_names_wrap_and_no_detail_is_hidden(app, researcher, open_study, join, open_page):
    study = open_study(name=LONG, contact=LONG, questionnaire=True, questions=LONG, dialogues=2)
    details = {f"detail {number}": ["some value"] for number in range(14)}
    labels = study.briefing["labels"] | {name: name for name in details}
    change(app, Campaign, study.id, briefing=study.briefing | {"labels": labels})
    for task in rows(app, Task, campaign_id=study.id):
        change(app, Task, task.id, content=task.content | {"facets": details})
    page, ann = open_page(entrance_of(app), viewport=PHONE), join(study, "ann").send()

    def overflows(path, selector="html"):
        page.goto(path)
        sizes = "it => it.scrollWidth > it.clientWidth || (it.matches('div') && it.scrollHeight > it.clientHeight)"  # noqa: E501
        return page.locator(selector).evaluate(sizes)

    assert not overflows(ann.url, ".wanted") and page.locator(".wanted dd").count() == 14
    assert "How was that chat?" in ann.send(text="hello there").send(action="leave").text
    pages = [ann.url, "/", "/studies", f"/studies/{study.id}", f"/campaigns/{study.id}/manage"]
    assert not list(filter(overflows, pages))
