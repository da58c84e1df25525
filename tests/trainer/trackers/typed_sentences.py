"""Reads the files in typed/, and compares a tracker's understanding with theirs."""

from pathlib import Path

from trainer.language.turns import Turn, as_list
from trainer.trackers.tracking import track

FOLDER = Path(__file__).parent / "typed"


def read_typed(name):
    turns = []
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            asked, text, meaning = map(str.strip, line.split("|"))
            labels = {"inform": {}, "exclude": {}, "dontknow": []}
            for part in filter(None, meaning.split("; ")):
                facet, _, values = part.lstrip("-?").partition("=")
                if part.startswith("?"):
                    labels["dontknow"].append(facet)
                else:
                    labels["exclude" if part[0] == "-" else "inform"][facet] = values.split("/")
            turns.append(Turn(text=text, requested=asked.split(), **labels))
    return turns


def misread(tracker, ontology, turns):
    """The turns that are not wholly understood when said alone, with what was understood."""

    def sets(stated):
        return {facet: set(as_list(values)) for facet, values in stated.items()}

    understood = track(tracker, ontology, [[turn] for turn in turns])
    return [
        (turn, now)
        for turn, (now,) in zip(turns, understood, strict=True)
        if (sets(now.values), sets(now.excluded), set(now.dontknow))
        != (sets(turn.inform), sets(turn.exclude), set(turn.dontknow))
    ]
