from collector.commands.index import ENTRIES
from trainer.commands.program import Program

main = Program(
    "collector",
    ENTRIES,
    help="Collect and validate sentences from people, and turn them into templates.",
)

if __name__ == "__main__":
    main()
