"""Consent, stored with the exact words that the worker saw."""

import hashlib
import time

from collector.core.database import insert_once
from collector.core.errors import Refused
from collector.models.workers import ConsentForm, Submission
from collector.pages import terms


def consent_form(submission: Submission) -> ConsentForm:
    lines = [f"{label}: {text}" for label, text in terms.of_place(submission).items()]
    text = "\n".join([*lines, "", submission.campaign.consent])
    return ConsentForm(version=hashlib.sha256(text.encode()).hexdigest()[:12], text=text)


def record_consent(submission: Submission, version_seen: str) -> None:
    form = consent_form(submission)
    if version_seen != form.version:
        raise Refused("These terms changed while the page was open. Please read them again.")
    insert_once(ConsentForm, version=form.version, text=form.text)
    submission.consent_version, submission.consented_at = form.version, time.time()
