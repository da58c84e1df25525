"""Makes every form safe to send twice: a repeat gets the first answer, and does nothing.

A repeat has the key of the same drawn form, and the same content. Requests with the same content
take turns whatever their keys, so a view that looks for its own earlier result always finds it.
"""

import base64
import hashlib
import json
import time
import zlib

import sqlalchemy as sa
from cryptography.fernet import Fernet
from filelock import FileLock
from flask import Response, current_app, flash, request, session
from flask_login import current_user

from collector.core.database import db, insert_once
from collector.core.errors import Refused
from collector.core.home import current_home
from collector.dashboard import forms
from collector.models.receipts import Receipt

KEPT_DAYS = 30


def answer_once() -> Response:
    """Run the request's view, unless it has been run for this very request."""
    content = _content()
    # The system frees a file's lock when its process dies. 256 files serve all requests.
    with FileLock(current_home().folder / ".locks" / content[:2]):
        if not (key := forms.sent(forms.KEY)):
            return _run_view()
        # An answer may show a password or a worker's address, and only the browser has the key.
        secret = _digest(key, content, current_user.id)
        cipher = Fernet(base64.urlsafe_b64encode(bytes.fromhex(secret)))
        if receipt := db.session.get(Receipt, _digest(secret)):
            return _replay(receipt, cipher)
        return _run_with_receipt(_digest(secret), _digest(key), cipher)


def _run_view() -> Response:
    return current_app.make_response(current_app.dispatch_request())


def _run_with_receipt(request_hash: str, form_hash: str, cipher: Fernet) -> Response:
    written = False

    def write_receipt(_: object) -> None:
        nonlocal written
        # Only a form's latest content is a repeat: 10, then 20, then 10 again are three requests.
        old = (Receipt.form == form_hash) | (Receipt.at < time.time() - KEPT_DAYS * 24 * 3600)
        db.session.execute(sa.delete(Receipt).where(old))
        written = insert_once(Receipt, request=request_hash, form=form_hash)

    sa.event.listen(db.session(), "before_commit", write_receipt, once=True)
    earlier = len(_flashed())
    try:
        response = _run_view()
    finally:  # a refusal's page may commit too, and that is no receipt of this form
        sa.event.remove(db.session(), "before_commit", write_receipt)
    if written:  # or else the view changed nothing, and may as well run again
        answer = {
            "status": response.status_code,
            "headers": response.headers.to_wsgi_list(),
            "response": response.get_data(as_text=True),
        }
        packed = zlib.compress(json.dumps([answer, _flashed()[earlier:]]).encode())
        db.session.rollback()  # whatever the view chose not to commit
        receipt = sa.update(Receipt).filter_by(request=request_hash)
        db.session.execute(receipt.values(answer=cipher.encrypt(packed).decode()))
        db.session.commit()
    return response


def _replay(receipt: Receipt, cipher: Fernet) -> Response:
    if receipt.answer is None:
        raise Refused(
            "This was sent before, and the server was interrupted after it had begun to save it. "
            "Check what was done before you send it again."
        )
    answer, messages = json.loads(zlib.decompress(cipher.decrypt(receipt.answer)))
    for tone, message in messages:
        if (tone, message) not in _flashed():
            flash(message, tone)
    return Response(**answer)


def _flashed() -> list[tuple[str, str]]:
    """The messages that wait to be shown. Flask's own function would use them up."""
    return [(tone, message) for tone, message in session.get("_flashes", [])]


def _content() -> str:
    files = []
    for name, file in request.files.items(multi=True):
        checksum = hashlib.file_digest(file.stream, "sha256")  # type: ignore[call-overload]
        files.append((name, file.filename, checksum.hexdigest()))
        file.stream.seek(0)
    form = forms.SentForm.of_request()
    return _digest(form.action, sorted(form.fields.lists()), files)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
