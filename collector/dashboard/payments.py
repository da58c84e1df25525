"""What a campaign has spent and owes, and the payments that wait for a researcher."""

from itertools import zip_longest

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from collector.core.amounts import parse_cents
from collector.core.database import db
from collector.dashboard.common import download_of, get_or_404, paged
from collector.dashboard.launch import launch_or_404
from collector.models.campaigns import Campaign
from collector.models.payments import Payment
from collector.payments import decisions, launching, statements
from collector.work.campaigns import collection_of
from trainer.errors import reading

blueprint = Blueprint("payments", __name__, url_prefix="/campaigns/<int:campaign_id>/payments")

_DONE = {
    decisions.Decision.APPROVE: "To be approved in a moment",
    decisions.Decision.REJECT: "Rejected",
    decisions.Decision.MARK_PAID: "Marked as paid",
    decisions.Decision.SEND_AGAIN: "To be sent again, unless it has appeared by then",
}


def _listing(campaign_id: int) -> ResponseReturnValue:
    return redirect(url_for(".listing", campaign_id=campaign_id), 303)


@blueprint.get("")
def listing(campaign_id: int) -> str:
    part = get_or_404(Campaign, campaign_id)
    if part.launch:
        statements.bring_up_to_date(part.launch)
    search = request.args.get("find", "")
    return render_template(
        "dashboard/payments.html",
        campaign=collection_of(part),
        part=part,
        page=part.launch and paged(statements.payments_of(part.launch, search)),
        choices=decisions.choices,
        longest_rejection=decisions.LONGEST_REJECTION,
    )


@blueprint.post("/<any(approve, reject, 'mark-paid', 'send-again'):decision>")
def decide(campaign_id: int, decision: str) -> ResponseReturnValue:
    chosen, ids = decisions.Decision(decision), request.values.getlist("payment", type=int)
    payments = [get_or_404(Payment, payment_id) for payment_id in ids] or abort(400)
    reason, category = (request.form.get(name, "") for name in ("reason", "category"))
    seen = request.args.getlist("due", type=int)
    for payment, cents in zip_longest(payments, seen[: len(payments)]):
        decisions.decide(payment, chosen, current_user.name, reason, category, cents)
    db.session.commit()
    if chosen is decisions.Decision.MARK_PAID and any(payment.due_cents for payment in payments):
        flash("More was earned after that page was shown, and the rest is still owed.", "warn")
    if "worker" in request.args:  # it was decided on that worker's page, which has no real name
        flash(f"{_DONE[chosen]}.")
        collection, worker_id = collection_of(payments[0].launch.campaign), payments[0].worker_id
        page = url_for("dashboard.workers.show", campaign_id=collection.id, worker_id=worker_id)
        return redirect(page, 303)
    flash(f"{_DONE[chosen]}: {', '.join(payment.payee for payment in payments)}.")
    return _listing(campaign_id)


@blueprint.post("/budget")
def set_budget(campaign_id: int) -> ResponseReturnValue:
    launch = launch_or_404(campaign_id)
    with reading("The budget"):
        cents = parse_cents(request.form.get("budget", ""), launch.terms.currency)
    launching.set_budget(launch, cents, current_user.name)
    db.session.commit()
    return _listing(campaign_id)


@blueprint.get("/<any(payments, ledger):what>.<any(csv, jsonl):file_format>")
def download(campaign_id: int, what: str, file_format: str) -> Response:
    pieces = statements.export(what, [launch_or_404(campaign_id)], file_format)
    return download_of(pieces, f"{what}-{campaign_id}", file_format)
