"""The page that a worker sees once their submission is stored as finished.

It changes nothing, so any number of requests show the same way back to the recruiter.
"""

from urllib.parse import urljoin

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from collector.payments import earnings
from collector.recruiters.registry import LINK, recruiter_for
from collector.tasks.pages import submission_or_404
from collector.tasks.submissions import work_url
from collector.web import content_policy

blueprint = Blueprint("finish", __name__, url_prefix="/work")


@blueprint.get("/<token>/finished")
def show(token: str) -> ResponseReturnValue:
    submission = submission_or_404(token)
    if submission.outcome is None:
        return redirect(work_url(submission))
    page = {"submission": submission, "campaign": submission.campaign}
    payment = earnings.payment_of(submission)
    if payment is None:
        return render_template("work/finished.html", **page)
    recruiter = recruiter_for(payment.launch)
    way_back = recruiter.way_back(payment.reference) if earnings.can_claim(payment) else None
    html = render_template(
        "work/finished.html",
        **page,
        platform=None if payment.launch.recruiter == LINK else recruiter.rules.label,
        paid=payment.launch.place_cents > 0,
        earned=earnings.is_earned(payment),
        way_back=way_back,
    )
    if way_back and way_back.form:
        # The whole site, since the platform redirects the form after it has taken it.
        site = urljoin(way_back.url, "/")
        return html, {"Content-Security-Policy": content_policy(form_action=site)}
    return html
