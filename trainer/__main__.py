from trainer.commands import corpus, datasets
from trainer.commands.common import Program

main = Program(
    "trainer",
    help="Import catalogs, simulate dialogues, and train conversational recommenders.",
    commands=[*datasets.COMMANDS, corpus.corpus],
)

if __name__ == "__main__":
    main()
