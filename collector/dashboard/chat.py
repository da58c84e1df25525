"""Chatting with a run, and the past chats."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import joinedload, selectinload
from werkzeug.exceptions import NotFound

from collector.core.database import db
from collector.core.errors import Refused
from collector.dashboard.common import audit, get_if_there, get_or_404, noting, paged, saved
from collector.dashboard.forms import own_address
from collector.library import chat
from collector.models.chats import Conversation, Exchange
from collector.models.library import StoredRun

blueprint = Blueprint("chat", __name__)


@blueprint.get("/chats")
@blueprint.get("/runs/<int:run_id>/chats")
def listing(run_id: int | None = None) -> ResponseReturnValue:
    run = None if run_id is None else get_or_404(StoredRun, run_id)
    texts = selectinload(Conversation.exchanges).load_only(Exchange.text)
    page = paged(chat.past_chats(run).options(texts, joinedload(Conversation.run)))
    if page.page > max(page.pages, 1):  # its last chat was deleted
        return redirect(url_for(".listing", run_id=run_id, page=page.pages or None))
    return render_template("dashboard/chats.html", run=run, page=page)


@blueprint.post("/runs/<int:run_id>/chats")
def start(run_id: int) -> ResponseReturnValue:
    user = request.form.get("user", "").strip() or None
    conversation = chat.start(get_or_404(StoredRun, run_id), user)
    db.session.commit()
    return redirect(url_for(".show", conversation_id=conversation.id), 303)


@blueprint.get("/chats/<int:conversation_id>")
def show(conversation_id: int, unsent: str = "", error: str | None = None) -> str:
    return render_template(
        "dashboard/chat.html",
        conversation=get_or_404(Conversation, conversation_id),
        unsent=unsent,
        error=error,
        max_length=chat.MAX_MESSAGE,
    )


@blueprint.post("/chats/<int:conversation_id>")
def send(conversation_id: int) -> ResponseReturnValue:
    typed, suggestion = request.form.get("text", ""), request.form.get("suggestion")
    errors: dict[str, str] = {}
    try:
        conversation = get_or_404(Conversation, conversation_id)
        with noting(errors):
            chat.send(conversation, suggestion or typed, request.form.get("position", -1, type=int))
        # What was typed leaves the box only by being sent.
        page = show(conversation_id, typed if suggestion or errors else "", errors.get(""))
    except NotFound as gone:
        raise Refused(chat.DELETED) from gone
    return page, 422 if errors else 200


@blueprint.post("/chats/<int:conversation_id>/delete")
def delete(conversation_id: int) -> ResponseReturnValue:
    if conversation := get_if_there(Conversation, conversation_id):
        audit(f"Deleted chat {conversation_id}, with {conversation.run.described}")
        chat.delete_chats(Conversation.id == conversation_id)
    return saved(
        own_address(request.args.get("next")) or url_for(".listing"), "The chat is deleted."
    )
