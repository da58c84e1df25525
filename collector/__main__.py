from collector.commands import (
    backups,
    campaigns,
    exports,
    jobs,
    launch,  # noqa: F401 (it adds its commands to `campaign`)
    library,
    payments,
    people,
    serving,
    studies,
)
from collector.commands.aggregate import aggregate_command
from collector.commands.delexicalize import delexicalize_command
from trainer.commands.common import Program

main = Program(
    "collector",
    help="Collect and validate sentences from people, and turn them into templates.",
    commands=[
        *serving.COMMANDS,
        *library.COMMANDS,
        *campaigns.COMMANDS,
        *studies.COMMANDS,
        *jobs.COMMANDS,
        *payments.COMMANDS,
        *exports.COMMANDS,
        *people.COMMANDS,
        *backups.COMMANDS,
        delexicalize_command,
        aggregate_command,
    ],
)

if __name__ == "__main__":
    main()
