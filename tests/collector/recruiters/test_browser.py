"""A worker's whole visit from each platform's site and back, and the launch form, in a browser."""

from playwright.sync_api import expect

from tests.collector.dashboard.test_pages import entrance_of

PHONE = {"viewport": {"width": 360, "height": 640}}


def work_until(way_back, page, reload):
    """Consent, practise and write, with a reload on the way."""
    page.get_by_role("button", name="I agree").click()
    step = page.locator("[name=step]")
    for turn in range(30):
        expect(step.or_(way_back)).to_be_attached()
        if way_back.count():
            return
        before = step.input_value()
        page.get_by_role("textbox").fill(f"Something nice, take {turn}")
        page.get_by_role("textbox").press("Enter")
        if before.startswith("practice"):
            page.get_by_role("button", name="Continue").click()
        expect(page.locator(f"[name=step][value='{before}']")).to_have_count(0)
        if turn == 3:
            reload()


def block_third_party_cookies(page):
    restriction = {
        "enableThirdPartyCookieRestriction": True,
        "disableThirdPartyCookieMetadata": True,
        "disableThirdPartyCookieHeuristics": True,
    }
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setCookieControls", restriction)


def test_mturk_preview_accept_work_and_submit_without_third_party_cookies(
    mturk_lab, open_page, live_server
):
    lab, mturk = mturk_lab, mturk_lab.platform
    lab.launch(dialogues=1)
    mturk.app_url = live_server
    page = open_page("about:blank")
    block_third_party_cookies(page)
    page.goto(f"{mturk.site}/workers/ANN")
    hit = page.frame_locator("iframe")
    expect(hit.get_by_text("Preview: nothing is sent")).to_be_visible()
    expect(hit.get_by_role("textbox")).to_be_disabled()
    assert not lab.payments()
    set_cookie = "document.cookie = 'probe=1; SameSite=None; Secure'; document.cookie"
    assert page.frame("hit").evaluate(set_cookie) == ""

    page.get_by_role("button", name="Accept").click()
    submit = hit.get_by_role("button", name="Submit to MTurk")
    work_until(submit, hit, lambda: page.frame("hit").goto(page.frame("hit").url))
    submit.click()
    expect(hit.get_by_text("Your HIT was submitted.")).to_be_visible()
    lab.rounds(1)
    assert mturk.paid("ANN") == [("pay", 200), ("bonus", 50)]
    assert page.context.cookies() == []


def test_prolific_start_work_and_go_back_on_a_phone(prolific_lab, open_page, live_server):
    lab, prolific = prolific_lab, prolific_lab.platform
    lab.launch(dialogues=1)
    prolific.app_url = live_server
    page = open_page(f"{prolific.url}/participants/ANN", **PHONE)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("$2.00").first).to_be_visible()
    back = page.get_by_role("link", name="Back to Prolific")
    work_until(back, page, page.reload)
    expect(page.get_by_text("You are paid $2.00, and a bonus of $0.50.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    address = back.get_attribute("href")
    assert address.startswith(lab.way_back)
    page.goto(address.replace("https://app.prolific.com", prolific.url))
    expect(page.get_by_text("Your submission is awaiting review.")).to_be_visible()
    (code,) = prolific.study["completion_codes"]
    assert prolific.submission_of("ANN")["entered_code"] == code["code"]
    assert lab.rounds(1).platform.paid("ANN") == [("pay", 200), ("bonus", 50)]


def test_the_launch_form_shows_the_chosen_recruiters_settings(link_lab, researcher, open_page):
    page = open_page(entrance_of(link_lab.app), **PHONE)
    page.goto(f"/campaigns/{link_lab.draft().id}/launch")
    own = {
        "Links": page.get_by_text("You hand out the links"),
        "Prolific": page.get_by_label("Prolific project"),
        "MTurk": page.get_by_label("Masters only"),
    }
    for chosen in own:
        page.get_by_role("radio", name=chosen).check()
        assert [name for name, part in own.items() if part.is_visible()] == [chosen]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
