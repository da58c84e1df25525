"""Chatting with a run."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from collector import chat
from collector.dashboard.common import get_or_404
from collector.database import db
from collector.models.chats import Conversation
from collector.models.library import StoredRun
from trainer.errors import InputError

blueprint = Blueprint("chat", __name__)


@blueprint.post("/runs/<int:run_id>/chats")
def start(run_id: int) -> ResponseReturnValue:
    user = request.form.get("user", "").strip() or None
    conversation = chat.start(get_or_404(StoredRun, run_id), user)
    db.session.commit()
    return redirect(url_for(".show", conversation_id=conversation.id), 303)


@blueprint.route("/chats/<int:conversation_id>", methods=["GET", "POST"])
def show(conversation_id: int) -> ResponseReturnValue:
    conversation, error = get_or_404(Conversation, conversation_id), None
    if request.method == "POST":
        text = request.form.get("suggestion") or request.form["text"]
        try:
            chat.send(conversation, text, request.form.get("position", -1, type=int))
        except InputError as refusal:
            error = refusal
    page = render_template(
        "dashboard/chat.html", conversation=conversation, error=error, max_length=chat.MAX_MESSAGE
    )
    return page, 422 if error else 200
