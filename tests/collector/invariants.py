"""What must hold of tasks, leases and votes at any committed moment."""

from collections import Counter

from collector.core.database import db
from collector.models.sentences import ACCEPTED


def all_rows(app, *names):
    """The rows of these tables, or of all, in the order of their keys."""
    with app.app_context():
        tables = [db.metadata.tables[name] for name in names or db.metadata.tables]
        return {
            table.name: db.session.execute(table.select().order_by(*table.primary_key)).all()
            for table in tables
        }


def check_work(app):
    found = all_rows(app, "campaign", "task", "lease", "sentence", "vote", "submission", "worker")
    campaigns, tasks, leases, sentences, votes, submissions, workers = found.values()
    campaign_of = {campaign.id: campaign for campaign in campaigns}
    erased = {worker.id for worker in workers if worker.erased_at}
    stopped = {worker.id for worker in workers if worker.stopped}
    held, done = ([each for each in leases if each.state == state] for state in ("held", "done"))
    holding = Counter(lease.task_id for lease in held)

    for submission in submissions:
        size = submission.size
        assert size <= campaign_of[submission.campaign_id].bundle_size
        assert submission.done == sum(each.submission_id == submission.id for each in done) <= size
        assert sum(each.submission_id == submission.id for each in held) <= (
            submission.state == "working"
        )
    assert len({(lease.task_id, lease.worker_id) for lease in held + done}) == len(held + done)

    for task in tasks:
        if campaign_of[task.campaign_id].kind == "paraphrase":
            finished = sum(lease.task_id == task.id for lease in done)
            assert task.open_slots >= 0 and task.open_slots + holding[task.id] + finished == 1
            assert finished == (task.step == len(task.content["turns"]))
            steps = [sentence.step for sentence in sentences if sentence.task_id == task.id]
            assert steps == list(range(task.step)) or (erased and len(steps) < task.step)

    slots = {task.id: task.open_slots for task in tasks}
    for sentence in sentences:
        cast = [vote for vote in votes if vote.sentence_id == sentence.id]
        voters = {lease.worker_id for lease in done if lease.task_id == sentence.ballot_id}
        assert sorted(vote.worker_id for vote in cast) == sorted(voters - erased)
        assert sentence.worker_id not in voters | erased
        assert all(vote.counted == (vote.worker_id not in stopped) for vote in cast)
        assert slots[sentence.ballot_id] + holding[sentence.ballot_id] == sentence.votes_wanted
        rule = campaign_of[campaign_of[sentence.campaign_id].validation_id].rule
        _check_verdict(sentence, [v.natural and v.complete for v in cast if v.counted], rule)


def _check_verdict(sentence, approvals, rule):
    yes, no = approvals.count(True), approvals.count(False)
    pending = sentence.status == "pending"
    assert sentence.votes_wanted >= 0 and (pending or not sentence.votes_wanted)
    if sentence.overruled:
        assert not pending
    elif rule == "weighted":
        assert yes + no + sentence.votes_wanted >= 2
    elif pending:
        assert (max(yes, no) < 2 or yes == no) and 0 < sentence.votes_wanted <= 2
    else:
        assert max(yes, no) >= 2 and yes != no and (sentence.status in ACCEPTED) == (yes > no)
