import hashlib
import io
import json
import logging
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner

from trainer.__main__ import main
from trainer.data.downloads import omdb
from trainer.data.readers.movielens import read_movielens

KEY = "c0ffee42"
FILES = {
    "movies.csv": 'movieId,title,genres\n1,"Kite, The (Le cerf) (1990)",Drama\n'
    "2,Ladder (1991),Drama\n3,Lost (1992),Drama\n4,Unrated (1993),Drama\n",
    "ratings.csv": "userId,movieId,rating\n1,1,4\n2,1,4\n1,2,4\n2,2,4\n3,2,5\n1,3,2\n",
    "links.csv": "movieId,imdbId\n2,0000022\n3,0000033\n",
}
RECORDS = {
    ("tt0000022",): {"Title": "The Ladder", "imdbID": "tt0000022", "Language": "Dutch"},
    ("The Kite", "1990"): {"Title": "Kite", "imdbID": "tt0000011", "Language": "French"},
}


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"ml-1m/{name}", text)
    return content.getvalue()


ZIP = zipped()


class Handler(BaseHTTPRequestHandler):
    """GroupLens' files and OMDb's interface."""

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        if address.path == "/ml-1m.zip.md5":
            self.reply(200, f"MD5 (ml-1m.zip) = {hashlib.md5(ZIP).hexdigest()}".encode())
        elif address.path == "/ml-1m.zip":
            asked = self.headers.get("Range", "") if server.ranges else ""
            start = int(asked.strip("bytes=-") or 0)
            server.requests.append(start)
            self.reply(206 if start else 200, server.archive[start:], server.cut_at)
        elif address.path == "/":
            status, record = self.look_up(dict(parse_qsl(address.query)))
            self.reply(status, json.dumps(record).encode())
        else:
            self.reply(404, self.path.encode())

    def look_up(self, query):
        if query.pop("apikey") != KEY:
            return 401, {"Response": "False", "Error": f"Invalid API key! {self.path}"}
        if self.server.outages:
            self.server.outages -= 1
            return 503, "busy"
        if len(self.server.requests) >= self.server.quota:
            return 401, {"Response": "False", "Error": "Request limit reached!"}
        self.server.requests.append(asked := tuple(query.values()))
        if asked in RECORDS:
            return 200, RECORDS[asked] | {"Response": "True"}
        return 200, {"Response": "False", "Error": "Incorrect IMDb ID."}

    def reply(self, status, body, cut_at=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(omdb, "RETRY_WAITS", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(requests=[], archive=ZIP, cut_at=None, ranges=True, quota=99, outages=0)
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def download(server, *arguments, key=KEY, path=""):
    arguments = ["download", *arguments, f"--url={server.url}{path}", "--json"]
    return CliRunner(env={"OMDB_API_KEY": key}).invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def fetch(server):
    download(server, "movielens")
    server.requests.clear()
    return lambda *options, **how: download(
        server, "omdb", "ml-1m.zip", "--out=omdb.jsonl", *options, **how
    )


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_goes_on_and_is_then_cached(server, tmp_path, ranges):
    server.cut_at, server.ranges = 100, ranges
    assert "run the command again" in download(server, "movielens").stderr
    assert not (tmp_path / "ml-1m.zip").exists()
    server.cut_at = None
    assert download(server, "movielens").exit_code == download(server, "movielens").exit_code == 0
    assert server.requests == [0, 100 if ranges else 0]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [ZIP]


def test_a_wrong_checksum_leaves_nothing(server, tmp_path):
    server.archive = ZIP[::-1]
    assert "does not match its checksum" in download(server, "movielens").stderr
    assert "HTTP 404" in download(server, "movielens", "ml-10m").stderr
    assert not list(tmp_path.iterdir())


def test_another_file_of_the_same_name_is_kept(server, tmp_path):
    (tmp_path / "ml-1m.zip").write_text("mine")
    assert "differs from the published file" in download(server, "movielens").stderr
    assert (tmp_path / "ml-1m.zip").read_text() == "mine"


def test_records_are_fetched_once_and_feed_the_import(server, fetch):
    server.outages = 2
    tally = {"already_there": 0, "fetched": 2, "not_found": 1, "remaining": 0}
    assert json.loads(fetch().stdout) == tally
    assert json.loads(fetch().stdout)["already_there"] == 3
    assert server.requests == [("tt0000022",), ("The Kite", "1990"), ("tt0000033",)]
    values = read_movielens("ml-1m.zip", "omdb.jsonl").values.query("facet == 'language'")
    assert dict(zip(values["item"], values["value"], strict=True)) == {"1": "French", "2": "Dutch"}


def test_the_daily_limit_holds_across_runs(server, fetch, monkeypatch):
    fetch("--daily-limit=2")
    assert "tomorrow" in fetch("--daily-limit=2").stderr
    assert len(server.requests) == 2
    tomorrow = time.time() + omdb.DAY + 1
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert json.loads(fetch("--daily-limit=2").stdout)["remaining"] == 0
    assert len(server.requests) == 3


def test_omdb_s_own_limit_and_a_torn_line_lose_no_film(server, fetch, tmp_path):
    server.quota = 2
    assert json.loads(fetch().stdout)["remaining"] == 1
    path = tmp_path / "omdb.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    server.quota = 99
    assert json.loads(fetch().stdout)["already_there"] == 1
    assert [json.loads(line)["movieId"] for line in path.read_text().splitlines()] == list("213")


def test_a_file_of_something_else_is_not_added_to(fetch, tmp_path):
    (tmp_path / "omdb.jsonl").write_text('{"text": "mine"}')
    assert "line 1: not an OMDb record" in fetch().stderr
    assert (tmp_path / "omdb.jsonl").read_text() == '{"text": "mine"}'


def test_the_key_is_in_no_message_log_or_file(fetch, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    assert "OMDB_API_KEY" in fetch(key="").stderr
    wrong, lost, fine = fetch(key=f"{KEY}0"), fetch(path="elsewhere"), fetch()
    assert "Invalid API key" in wrong.stderr
    assert "HTTP 404" in lost.stderr
    assert caplog.text
    written = (tmp_path / "omdb.jsonl").read_text()
    assert KEY not in wrong.output + lost.output + fine.output + caplog.text + written
