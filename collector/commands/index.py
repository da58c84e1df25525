"""Every command, by name. Only the module of the one that is called is loaded.

A summary is the beginning of its command's help.
"""

from trainer.commands.program import Entry, LazyGroup

Table = dict[str, tuple[str, str]]  # name -> "module:command", summary


def _entries(table: Table) -> dict[str, Entry]:
    """A module is in this package unless it is named in full."""
    return {
        name: Entry(code if "." in code else f"{__package__}.{code}", summary)
        for name, (code, summary) in table.items()
    }


def _group(name: str, summary: str, table: Table) -> LazyGroup:
    _GROUPS[name] = f"index:{name}", summary
    return LazyGroup(name, _entries(table), help=summary)


_GROUPS: Table = {}

add = _group(
    "add",
    "Copy a dataset or a trained run into the app.",
    {
        "dataset": ("library:add_dataset", "Add a dataset made by `trainer import`."),
        "run": ("library:add_run", "Add a run made by `trainer train`, to chat with it."),
    },
)
rename = _group(
    "rename",
    "Give a dataset or a run a name that no other has.",
    {
        "dataset": ("library:rename_dataset", "Rename DATASET, with all its versions."),
        "run": ("library:rename_run", "Rename RUN."),
    },
)
delete = _group(
    "delete",
    "Delete a dataset or a run that no campaign, study or job uses, with its files.",
    {
        "dataset": ("library:delete_dataset", "Delete all versions of DATASET."),
        "run": ("library:delete_run", "Delete RUN, and researchers' chats with it."),
    },
)
campaign = _group(
    "campaign",
    "Create, launch and follow campaigns.",
    {
        "create": ("campaigns:create", "Draft a paraphrase campaign."),
        "edit": ("campaigns:edit", "Change settings of a draft collection."),
        "rename": ("campaigns:rename", "Rename a collection or a study."),
        "delete": ("campaigns:delete", "Delete a draft or a rehearsal of a collection or a study."),
        "list": ("campaigns:list_campaigns", "Show each collection, and how far it is."),
        "variety": ("campaigns:variety", "Distinct-n of the accepted sentences."),
        "rehearse": ("jobs:rehearse", "Send scripted workers through a campaign's pages."),
        "launch": ("launch:launch", "Show a campaign's cost, ask for confirmation, and open it."),
        "pause": ("launch:pause", "Admit nobody new for now."),
        "resume": ("launch:resume", "Admit workers again after a pause."),
        "stop": ("launch:stop", "End recruiting for good."),
        "budget": ("launch:budget", "Change a launched campaign's budget."),
        "invite": ("launch:invite", "Print a personal link for each name."),
        "import-mturk": (
            "launch:import_mturk",
            "Add the sentences of an old MTurk batch-results file.",
        ),
    },
)
study = _group(
    "study",
    "Compare trained agents with people.",
    {
        "size": (
            "sizing:size",
            "Say how many dialogues it takes to detect a difference in success.",
        ),
        "create": ("studies:create", "Draft a study of two or more RUNS, named as in `add run`."),
        "edit": ("studies:edit", "Change the RUNS or settings of a draft."),
        "list": ("studies:list_studies", "Show each study, and how far it is."),
        "results": ("studies:results", "Show each agent's figures."),
        "estimate": (
            "studies:estimate",
            "Estimate from the log how RUN, named as in `add run`, would have done.",
        ),
        "export": ("studies:export", "Write a row for each dialogue, turn or figure."),
        "validate": (
            "studies:validate",
            "Send the misread turns to the study's validation campaign.",
        ),
    },
)
job = _group(
    "job",
    "Train on what was collected, and follow background work.",
    {
        "train": ("jobs:train", "Train a run on a dataset's templates."),
        "list": ("jobs:list_jobs", "Show the jobs that wait, run, or stopped short."),
        "cancel": ("jobs:cancel", "Stop a job."),
    },
)
payments = _group(
    "payments",
    "See what workers are owed, and settle it.",
    {
        "list": ("payments:list_payments", "Show a campaign's budget and each worker's payment."),
        "run": ("payments:run", "Sync, pay and recruit once, now."),
        "decide": (
            "payments:decide",
            "Approve or reject work, record paying by hand, or send a lost bonus again.",
        ),
        "check-prolific": (
            "collector.recruiters.prolific.check:check_prolific",
            "Try PROLIFIC_TOKEN on a workspace.",
        ),
    },
)
export = _group(
    "export",
    "Write collected data to a file. Workers appear by pseudonym.",
    {
        "templates": ("exports:templates", "The template set that the trainer reads."),
        "turns": ("exports:turns", "The accepted sentences, as labelled turns (.jsonl or .csv)."),
        "sentences": (
            "exports:sentences",
            "Every sentence, with its verdict and flags (.jsonl or .csv).",
        ),
        "votes": ("exports:votes", "Every vote (.jsonl or .csv)."),
        "payments": (
            "exports:payments",
            "The payment list, with workers' real ids (.csv or .jsonl).",
        ),
        "ledger": (
            "exports:ledger",
            "Every amount reserved, freed or spent, in cents (.csv or .jsonl).",
        ),
    },
)
account = _group(
    "account",
    "Manage who can log in.",
    {
        "password": ("people:password", "Print a new password for NAME."),
        "remove": ("people:remove", "Delete an account, and end its sessions."),
    },
)

_COMMANDS = {
    "serve": ("serving:serve", "Run the app, with its background work."),
    "demo": ("serving:demo", "Try the whole loop alone."),
    "block": ("people:block", "Give a worker no more tasks, and buy their votes again."),
    "reinstate": (
        "people:reinstate",
        "Let a blocked worker work again, and count their votes again.",
    ),
    "erase": ("people:erase", "Erase a person's data."),
    "backup": ("backups:backup", "Copy the database, datasets and runs to a folder."),
    "restore": (
        "backups:restore",
        "Fill a new installation from a backup of either kind of database.",
    ),
    "delexicalize": (
        "delexicalize:delexicalize_command",
        "Turn labelled sentences into templates.",
    ),
    "aggregate": ("aggregate:aggregate_command", "Decide each question from votes."),
}
ENTRIES = _entries(_GROUPS | _COMMANDS)
