"""The page of a closed place: what it earned, the way back to the recruiter, and how to go on.

It changes nothing, so any number of requests show the same.
"""

from urllib.parse import urljoin

import sqlalchemy as sa
from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from collector.database import db
from collector.models.payments import IN_PLACE, Payment
from collector.models.tasks import Lease, LeaseState
from collector.models.workers import PlaceState, Submission
from collector.payments import admission, earnings
from collector.recruiters.base import WayBack
from collector.recruiters.registry import LINK, recruiter_for
from collector.tasks import drafts
from collector.tasks.pages import submission_or_404
from collector.tasks.submissions import work_url
from collector.web import content_policy

blueprint = Blueprint("finish", __name__, url_prefix="/work")


@blueprint.get("/<token>/finished")
def show(token: str) -> ResponseReturnValue:
    submission = submission_or_404(token)
    if submission.is_working:
        return redirect(work_url(submission))
    payment, obstacle = earnings.payment_of(submission), admission.obstacle(submission)
    way_back = payment and _way_back(payment, submission)
    html = render_template(
        "work/finished.html",
        submission=submission,
        campaign=submission.campaign,
        unsent=drafts.unsent(submission, None),
        obstacle=obstacle,
        says_why=not submission.earned or obstacle == admission.ON_ITS_WAY,
        failed_checks=_failed_last_check(submission),
        way_back=way_back,
        payment=payment,
        pay=payment and earnings.pay_so_far(submission, payment.full_pay_cents),
        bonus=payment and earnings.bonus_so_far(payment),
        platform=payment and payment.launch.recruiter != LINK and recruiter_for(payment.launch),
    )
    if way_back and way_back.form:
        # The whole site, since the platform redirects the form after it has taken it.
        site = urljoin(way_back.url, "/")
        return html, {"Content-Security-Policy": content_policy(form_action=site)}
    return html


def _way_back(payment: Payment, submission: Submission) -> WayBack | None:
    """A platform takes unfinished work too, for the researcher's decision, while it has a place."""
    can_submit = submission.earned or payment.state in IN_PLACE
    if earnings.has_worked(payment) and (payment.launch.recruiter == LINK or can_submit):
        return recruiter_for(payment.launch).way_back(payment.reference)
    return None


def _failed_last_check(submission: Submission) -> bool:
    """Whether gold questions stopped them. A researcher's own reason is not for them to see."""
    if submission.state is not PlaceState.STOPPED:
        return False
    answered = sa.select(Lease.passed).filter_by(submission_id=submission.id, state=LeaseState.DONE)
    return db.session.scalar(answered.order_by(Lease.id.desc()).limit(1)) is False
