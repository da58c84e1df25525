"""Running behind HTTPS proxies."""

import os

from flask import Flask, request
from flask.sessions import SecureCookieSessionInterface
from werkzeug.middleware.proxy_fix import ProxyFix

from trainer.errors import InputError


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """A login that was made over HTTPS never travels without it."""
        return request.is_secure or super().get_cookie_secure(app)


def install(app: Flask) -> None:
    app.session_interface = _Sessions()
    proxies = os.environ.get("FACETALK_PROXIES", "").strip() or "0"
    if not proxies.isdecimal():
        raise InputError(f"FACETALK_PROXIES: {proxies!r} is not a number of proxies")
    if int(proxies):
        # Each proxy adds an address to the list, but all pass on one scheme.
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=int(proxies), x_proto=1)  # type: ignore[method-assign]
