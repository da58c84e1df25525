"""The researchers' pages. All belong to one blueprint, which asks for a login and a CSRF token."""

from flask import Blueprint, Flask, current_app, request
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_wtf import CSRFProtect

from collector.core.damage.finding import damage_met, in_words
from collector.core.damage.leaving_out import leaving_out_damage
from collector.dashboard import (
    campaigns,
    chat,
    datasets,
    drafts,
    forms,
    home,
    jobs,
    launch,
    login,
    payments,
    refusals,
    repeats,
    runs,
    sentences,
    team,
    variety,
    workers,
)
from collector.dashboard.charts import axis
from collector.dashboard.common import duration, moment
from collector.dashboard.studies import misread, overview, results, transcripts
from trainer import limits

AREAS = (
    *(login, team, home, datasets, campaigns, drafts, launch, payments),
    *(sentences, variety, workers, runs, jobs, chat),
    *(overview, results, transcripts, misread),
)

blueprint = Blueprint("dashboard", __name__)
for area in AREAS:
    blueprint.register_blueprint(area.blueprint)
refusals.install(blueprint)
blueprint.add_app_template_global(axis)
blueprint.add_app_template_global(forms.new_key, "new_form_key")
blueprint.add_app_template_global(forms.page_shown)
blueprint.add_app_template_global(damage_met)
blueprint.add_app_template_filter(in_words, "damage_in_words")
blueprint.add_app_template_filter(duration)
blueprint.add_app_template_filter(moment)


def install(app: Flask) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    CSRFProtect(app)
    # Flask-Login would otherwise look for a user whenever a worker's page is drawn.
    login.manager.init_app(app, add_context_processor=False)
    app.register_blueprint(blueprint)


@blueprint.before_request
def _guard() -> ResponseReturnValue | None:
    public = request.endpoint in login.PUBLIC
    if not public and not current_user.is_authenticated:
        return login.ask_to_log_in()
    if request.endpoint in ("dashboard.datasets.upload", "dashboard.runs.upload"):
        request.max_content_length = limits.UPLOAD_BYTES
    current_app.extensions["csrf"].protect()
    if request.method != "POST":
        return leaving_out_damage(current_app.dispatch_request)
    return None if public else repeats.answer_once()


@blueprint.context_processor
def _account() -> dict[str, object]:
    return {"account": current_user}
