from trainer.commands.program import Entry, Program

COMMANDS = {
    "download": ("downloads:download", "Fetch MovieLens, and OMDb's records of its films."),
    "import": ("datasets:import_group", "Turn a catalog and its ratings into a dataset."),
    "describe": ("datasets:describe", "Report a dataset's size and facets."),
    "corpus": ("corpus:corpus", "Simulate a labelled dialogue for each user-item pair."),
    "train": ("agents:train", "Train a tracker, a recommender and a policy."),
    "evaluate": ("agents:evaluate", "Measure a run against simulated users."),
    "metrics": ("metrics:metrics", "Hit, precision, recall, F1, MRR, MAP, NDCG and RMSE."),
    "variety": ("variety:variety", "Distinct-n of labelled turns."),
    "chat": ("chat:chat", "Talk to a trained agent, a line a turn."),
    "reply": ("chat:reply", "Print the agent's reply to each dialogue in a file."),
    "reproduce": ("reproduce:reproduce", "Remake published tables and figures."),
    "tracker": ("trackers:tracker_group", "Fit a tracker to labelled turns, or run one."),
}
main = Program(
    "trainer",
    {name: Entry(f"trainer.commands.{code}", text) for name, (code, text) in COMMANDS.items()},
    help="Import catalogs, simulate dialogues, and train conversational recommenders.",
)

if __name__ == "__main__":
    main()
