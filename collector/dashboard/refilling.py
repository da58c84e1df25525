"""Puts what was sent, and a message, back into a form of a drawn page."""

from urllib.parse import parse_qsl, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from flask import render_template
from werkzeug.datastructures import MultiDict

from collector.dashboard.forms import SentForm

NOT_REFILLED = ("hidden", "password", "file", "submit")


def refill(html: str, sent: SentForm, message: str, tone: str) -> str:
    """If the form has left the page, the message and what was typed go at its top."""
    page = BeautifulSoup(html, "html.parser")
    # The browser shows this page under the address of the form's action.
    for form in page.select("form:not([action])"):
        form["action"] = str(sent.page)
    for link in page.select("a[href^='?']"):
        link["href"] = urlsplit(str(sent.page)).path + str(link["href"])
    main = page.select("main")[0]
    main["data-address"] = str(sent.page)

    candidates = [form for form in main.select("form[method=post]") if _sends_to(form, sent.action)]
    found = max(candidates, key=lambda form: _likeness(form, sent.fields), default=None)
    typed = MultiDict[str, str]() if found else sent.fields
    notice = render_template("dashboard/_refusal.html", message=message, tone=tone, typed=typed)
    if found:
        _fill(found, sent.fields)
        for details in [*found.find_parents("details"), *found.select("details")]:
            details["open"] = ""
    place = found if found and not found.has_attr("hidden") else main
    place.insert(0, BeautifulSoup(notice, "html.parser"))
    return str(page)


def _sends_to(form: Tag, action: str) -> bool:
    targets = [form["action"], *(button["formaction"] for button in form.select("[formaction]"))]
    return _parsed(action) in [_parsed(str(target)) for target in targets]


def _parsed(address: str) -> tuple[str, list[tuple[str, str]]]:
    parts = urlsplit(address)
    return unquote(parts.path), parse_qsl(parts.query)


def _likeness(form: Tag, fields: MultiDict[str, str]) -> tuple[int, int]:
    """Tells apart forms that share an action."""
    controls = form.select("[name]")
    same = sum(each.get("value") in fields.getlist(str(each["name"])) for each in controls)
    return len({str(each["name"]) for each in controls} & set(fields)), same


def _fill(form: Tag, fields: MultiDict[str, str]) -> None:
    left = {name: list(values) for name, values in fields.lists()}
    for control in form.select("input[name], textarea[name], select[name]"):
        values = left.get(str(control["name"]), [])
        if control.name == "select":
            for option in control.select("option") if values else []:
                _switch(option, "selected", option.get("value", option.text) in values)
        elif control.get("type") in ("checkbox", "radio"):
            _switch(control, "checked", control.get("value", "on") in values)
        elif values and control.name == "textarea":
            control.string = "\n" + values.pop(0)  # browsers drop a first line break
        elif values and control.get("type") not in NOT_REFILLED:
            control["value"] = values.pop(0)


def _switch(control: Tag, attribute: str, on: bool) -> None:
    if on:
        control[attribute] = ""
    else:
        del control[attribute]
