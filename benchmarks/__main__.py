from trainer.commands.program import Entry, Program

main = Program(
    "benchmarks",
    {
        "speed": Entry("benchmarks.speed:main", "Time features."),
        "language": Entry("benchmarks.language:main", "Score the delexicalizer and the trackers."),
        "aiming": Entry("benchmarks.aiming:main", "Count the work until every facet is covered."),
        "gold": Entry("benchmarks.gold:main", "Count the validators whom gold questions stop."),
        "fit-alignment": Entry(
            "benchmarks.fit_alignment:main", "Print the delexicalizer's weights."
        ),
    },
    help="Time every feature, or score the language parts.",
)

if __name__ == "__main__":
    main()
