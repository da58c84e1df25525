import re

from collector.models.sentences import Vote
from collector.sentences.marking import reworded
from tests.collector.people import rows


def test_a_value_is_said_only_in_whole_words():
    def needs_marks(text, value):
        return bool(reworded({"text": text, "cues": [{"value": value, "markable": True}]}))

    hidden = {
        "something my little kids can watch": "G", "award worthy": "War", "e.g. for kids": "G",
        "I'd like a low grade": "D", "show us one from America": "US", "4.5 stars": "5",
        "about 1,500": "500", "$$$ is fine": "$$", "a top mark": "A", "a 1980s film": "80s",
    }  # fmt: skip
    said = {
        "a G-rated one": "G", "WAR, please.": "War", "from the US.": "US", "$$!": "$$",
        "by warner bros.": "Warner Bros.", "in new  york": "New York", "我想吃川菜吧": "川菜",
    }  # fmt: skip
    assert [text for text, value in hidden.items() if not needs_marks(text, value)] == []
    assert [text for text, value in said.items() if needs_marks(text, value)] == []


def test_marks_count_only_in_an_approval(app, collect, arrive):
    campaign = collect(dialogues=20, dialogues_per_bundle=20)
    arrive(campaign, "ann").skip_to(facets=2).write("something else entirely")
    bob, cat = (arrive(campaign.validation, name) for name in ("bob", "cat"))
    overlapping = dict.fromkeys(re.findall(r'name="(mark:\w+:0)"', bob.html), "on")
    assert "marked for two values" in bob.vote(**overlapping).text
    bob.vote(complete=False, **overlapping)
    cat.vote(natural=False, **overlapping)
    assert [vote.spans for vote in rows(app, Vote)] == [None, None]
