"""What each of the dashboard's forms says about itself, and what was sent with it."""

import secrets
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

from flask import request
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import RequestEntityTooLarge

KEY, PAGE = "form_key", "form_page"
PLUMBING = ("csrf_token", KEY, PAGE)  # the fields that the macro `csrf` adds


def new_key() -> str:
    return secrets.token_urlsafe(16)


def sent(name: str) -> str:
    """The last, since a form that confirms another repeats that one's fields before its own."""
    return "".join(_form().getlist(name)[-1:])


def _form() -> MultiDict[str, str]:
    try:
        return request.form
    except RequestEntityTooLarge:  # the page that says so is drawn from this request too
        return MultiDict()


def own_address(address: str | None) -> str | None:
    """`address` if it is a path on this site, which a browser cannot take for another's."""
    if not address or not address.isprintable() or "\\" in address:
        return None
    return address if address.startswith("/") and not address.startswith("//") else None


def address_asked_for() -> str:
    query = quote(request.query_string, safe="%&=+")
    return quote(request.script_root + request.path) + f"?{query}" * bool(query)


def page_shown() -> str:
    """The address at which the page being drawn can be fetched again."""
    return (request.method == "POST" and own_address(sent(PAGE))) or address_asked_for()


def referring_page() -> str | None:
    referrer = request.referrer or ""
    ours = referrer.startswith(request.host_url)
    return own_address(referrer[len(request.host_url) - 1 :]) if ours else None


@dataclass(frozen=True)
class SentForm:
    page: str | None  # on which it stands
    action: str
    fields: MultiDict[str, str]

    @classmethod
    def of_request(cls) -> Self:
        pairs = _form().items(multi=True)
        fields = MultiDict([(name, value) for name, value in pairs if name not in PLUMBING])
        return cls(own_address(sent(PAGE)) or referring_page(), address_asked_for(), fields)
