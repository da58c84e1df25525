"""The page of a closed place: what it earned, the way back to the recruiter, and how to go on.

It changes nothing, so any number of requests show the same.
"""

from urllib.parse import urljoin

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from collector.models.payments import IN_PLACE, Payment
from collector.models.workers import Submission
from collector.pages import drafts
from collector.pages.work import submission_or_404
from collector.payments import admission, earnings
from collector.recruiters.base import WayBack
from collector.tasks.submissions import work_url
from collector.web.responses import content_policy
from collector.work.registry import kind_of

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
        # A researcher's own reason is not for them to see.
        failed_checks=submission.worker.stopped
        and kind_of(submission.campaign).failed_checks(submission),
        as_bonus=payment and _goes_as_bonus(payment),
        way_back=way_back,
        payment=payment,
        pay=payment and earnings.pay_so_far(submission, payment.full_pay_cents),
        bonus=payment and earnings.bonus_so_far(payment),
        on_platform=payment and not payment.launch.by_hand,
    )
    if way_back and way_back.form:
        # The whole site, since the platform redirects the form after it has taken it.
        site = urljoin(way_back.url, "/")
        return html, {"Content-Security-Policy": content_policy(form_action=site)}
    return html


def _way_back(payment: Payment, submission: Submission) -> WayBack | None:
    """A platform takes unfinished work too, for the researcher's decision, while it has a place."""
    can_submit = (submission.earned or payment.state in IN_PLACE) and not _goes_as_bonus(payment)
    if earnings.has_worked(payment) and (payment.launch.by_hand or can_submit):
        return payment.launch.client.way_back(payment.reference)
    return None


def _goes_as_bonus(payment: Payment) -> bool:
    """The platform has closed their submission. Submitting it after all would pay them twice."""
    return bool(payment.lapsed_at) and payment.launch.rules.pays_lapsed
