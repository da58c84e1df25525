"""Sends a page's forms as a browser without scripts does."""

from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup
from werkzeug.datastructures import MultiDict

NO_DASHBOARD_PAGE = (".download", ".preview")


def form_on(researcher, button):
    """The form of the page in view that has a button with these words."""
    page = BeautifulSoup(researcher.html, "html.parser")
    return next(each for each in page.select("button") if button in each.text).find_parent("form")


def crawl(app, researcher):
    """The address and the document of one page of each kind that links lead to from Home."""
    routes, waiting, seen = app.url_map.bind("localhost"), ["/"], set()
    while waiting:
        address = waiting.pop(0)
        endpoint, values = routes.match(urlsplit(address).path)
        kind = endpoint, values.get("campaign_id")
        if (
            kind in seen
            or not endpoint.startswith("dashboard.")
            or endpoint.endswith(NO_DASHBOARD_PAGE)
        ):
            continue
        seen.add(kind)
        page = BeautifulSoup(researcher.get(address).html, "html.parser")
        address = researcher.response.request.full_path.rstrip("?")
        yield address, page
        waiting += [urljoin(address, link["href"]) for link in page.select("a[href^='/']")]


def filled(form, **typed):
    fields = MultiDict()
    for control in form.select("input[name], textarea[name], select[name]"):
        if control.name == "select":
            option = control.select_one("[selected]") or control.option
            fields.add(control["name"], option.get("value", option.text))
        elif control.name == "textarea":
            fields.add(control["name"], control.text.removeprefix("\n"))
        elif control.get("type") in ("checkbox", "radio"):
            if control.has_attr("checked"):
                fields.add(control["name"], control.get("value", "on"))
        elif control.get("type") != "file":
            fields.add(control["name"], control.get("value", ""))
    for name, value in typed.items():
        fields.setlist(name, value if isinstance(value, list) else [value])
    return fields


def prepare(researcher, button, **typed):
    """A function that sends that form, as often as it is called."""
    form = form_on(researcher, button)
    action, fields = form.get("action") or researcher.response.request.url, filled(form, **typed)

    def send(**changes):
        data = fields.to_dict(flat=False) | changes
        researcher.response = researcher.client.post(action, data=data, follow_redirects=True)
        return researcher

    return send


def press(researcher, button, **typed):
    return prepare(researcher, button, **typed)()
