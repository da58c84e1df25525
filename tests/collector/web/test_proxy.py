"""The app behind a real nginx, which runs the manual's own configuration."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from flask import request

from collector import accounts
from collector.app import create_app
from collector.core.database import db
from collector.models.campaigns import CampaignState
from collector.payments import invites, launching
from collector.payments.plan import Plan
from tests.collector.test_serving import field
from trainer.errors import InputError

ROOT = Path(__file__).parents[3]
TABLES = {"items": "games.csv", "ratings": "ratings.csv"}
CLIENT = "127.0.0.7"  # on loopback, but not the proxy's own address
# `serve`, with one more page that says whom the app takes its visitor for.
SERVER = """if True:
    import sys, flask
    from collector.web import server
    from collector.commands.common import open_app
    app, (listener, address) = open_app(sys.argv[1]), server.listen("127.0.0.1", 0)
    app.add_url_rule("/me", "me", lambda: flask.request.remote_addr)
    print(address.removeprefix("http://"), flush=True)
    server.serve(app, listener, 1, [])"""


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


def write_configuration(folder, upstream, plain, secure):
    manual = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    block = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    for theirs, ours in {
        "127.0.0.1:8000": upstream,
        "listen 80": f"listen {plain}",
        "listen 443": f"listen {secure}",
        "/etc/ssl/facetalk": str(folder),
    }.items():
        assert theirs in block
        block = block.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {scratch} {block} }}"
    )
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)


@pytest.fixture
def proxied(app, tmp_path):
    """A client of the proxy, and the proxy's address without TLS."""
    if (nginx := shutil.which("nginx")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on PATH")
    server = subprocess.Popen(
        [sys.executable, "-c", SERVER, tmp_path / "home"],
        env=os.environ | {"FACETALK_PROXIES": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )
    processes = [server]
    try:
        upstream, plain, secure = server.stdout.readline().strip(), free_address(), free_address()
        write_configuration(tmp_path, upstream, plain, secure)
        processes.append(
            subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        while not (tmp_path / "pid").exists():  # which nginx writes once it listens
            assert processes[-1].poll() is None
            time.sleep(0.05)
        trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
        transport = httpx.HTTPTransport(verify=trust, local_address=CLIENT)
        address = f"https://{secure}"
        options = {"headers": {"Referer": f"{address}/"}, "timeout": 60, "trust_env": False}
        with httpx.Client(base_url=address, transport=transport, **options) as client:
            yield client, f"http://{plain}"
    finally:
        for process in processes:
            process.terminate()
            process.communicate()


def test_a_researchers_visit_through_nginx(app, collect, proxied):
    (client, plain), campaign = proxied, collect()
    with app.app_context():
        password = accounts.create_first_account()
        campaign = db.session.merge(campaign)
        campaign.state = CampaignState.DRAFT
        launching.confirm(campaign, launching.estimate(campaign, Plan()), "tester")
        token = invites.open_invite(campaign.launch).token
        db.session.commit()

    assert client.get(f"{plain}/join/x").headers["Location"] == "https://127.0.0.1/join/x"
    assert client.get("/me").text == CLIENT
    assert client.get("/me", headers={"X-Forwarded-For": "127.0.0.9"}).text == CLIENT

    form = {"csrf_token": field(client.get("/login"), "csrf_token")}
    entered = client.post("/login", data=form | {"name": "admin", "password": password})
    assert entered.status_code == 303 and "Strict-Transport-Security" in entered.headers
    assert {"Secure", "HttpOnly"} <= set(entered.headers["Set-Cookie"].split("; "))
    assert f"{client.base_url}/join/{token}" in client.get("/campaigns/1/links").text

    files = {name: (ROOT / "examples" / file).read_bytes() for name, file in TABLES.items()}
    files["ratings"] += b"\n" * 2_000_000
    files = {name: (f"{name}.csv", content) for name, content in files.items()}
    assert client.post("/datasets/new/tables", data=form, files=files).status_code == 303
    refused = client.post(f"/join/{token}", files=files)
    assert refused.status_code == 413 and "<center>nginx" in refused.text


def test_without_a_proxy_forwarded_headers_count_for_nothing(app):
    app.add_url_rule("/me", "me", lambda: f"{request.remote_addr} {request.scheme}")
    claims = {"X-Forwarded-For": "127.0.0.9", "X-Forwarded-Proto": "https"}
    assert app.test_client().get("/me", headers=claims).text == "127.0.0.1 http"


def test_the_number_of_proxies_must_be_a_number(tmp_path, monkeypatch):
    monkeypatch.setenv("FACETALK_PROXIES", "yes")
    with pytest.raises(InputError, match="FACETALK_PROXIES"):
        create_app(tmp_path)
