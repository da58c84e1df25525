"""The README's sequence on the real MovieLens-1M, from the import to the corpus."""

import json
import subprocess
import sys
from urllib.parse import urlsplit

import pyarrow.compute as pc
import pyarrow.parquet as pq

from tests.collector.databases import on_postgresql
from tests.collector.pages.test_browser import begin, enter
from trainer.language.templates import read_templates


@on_postgresql
def test_a_dialogue_about_a_real_film_reaches_the_corpus(real_data, open_page, tmp_path):
    def run(*words):
        command = [sys.executable, "-m", *map(str, words)]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    def collector(*words):
        return run("collector", *words, "--home", "home")

    def links(campaign, *names):
        collector("campaign", "launch", campaign, "--yes")
        lines = collector("campaign", "invite", campaign, *names).splitlines()
        return [urlsplit(line.split("\t")[1]).path for line in lines]

    omdb = real_data / "omdb" / "ml-1m.jsonl"
    run("trainer", "import", "movielens", real_data / "ml-1m", "--omdb", omdb, "--out", "movies")
    collector("add", "dataset", "movies")
    collector(
        *("campaign", "create", "--name", "Films", "--dataset", "movies", "--contact", "the lab"),
        *(
            "--dialogues",
            1,
            "--aim",
            "uniform",
            "--plain-acts",
            "--gold-per-bundle",
            0,
            "--seed",
            0,
        ),
    )

    (ann,) = links(1, "ann")
    writer, written = begin(open_page(ann), "just practising"), 0
    while writer.locator(".cue").count():
        values = writer.locator(".cue strong").all_inner_texts()
        written += 1
        enter(writer, f"Honestly {'now ' * written}I fancy {' and '.join(values) or 'whatever'}")
    for link in links(2, "bob", "cat"):
        voter = begin(open_page(link), "yy")
        for _ in range(written):
            enter(voter, "yy")

    collector("export", "templates", "--out", "templates.json")
    templates = read_templates(tmp_path / "templates.json").templates
    assert any("I fancy <" in template.text for template in templates)
    words = "corpus", "movies", "--templates", "templates.json", "--out", "corpus.parquet", "--json"
    assert json.loads(run("trainer", *words))["dialogues"] == 999_611
    said = pq.read_table(tmp_path / "corpus.parquet", columns=["text"])["text"]
    assert pc.sum(pc.match_substring(said, "I fancy")).as_py() > 1000
