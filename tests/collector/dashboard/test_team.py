import re

from tests.collector.people import Researcher


def password_on(page):
    return re.search(r'id="password">(.*?)<', page.html)[1]


def test_adding_and_removing_a_colleague(app, researcher):
    password = password_on(researcher.post("/accounts", name="Ada"))
    ada = Researcher(app).log_in("ada", password)
    assert "Log out" in ada.text and password not in researcher.get("/accounts").text
    assert "already" in researcher.post("/accounts", name="ADA").text
    assert "your own" in researcher.post("/accounts/1/remove").text
    researcher.post("/accounts/2/remove")
    assert ada.get("/").response.request.path == "/login"
    assert "Removed the account ada admin" in researcher.get("/audit").text


def test_replacing_ones_own_password_keeps_this_session(app, researcher):
    password = password_on(researcher.post("/accounts/1/password"))
    assert "Log out" in researcher.get("/").text
    assert "Log out" in Researcher(app).log_in("admin", password).text
