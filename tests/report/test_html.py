"""The page, in a real browser."""

import os
import shutil

import pytest

from changes import HARMLESS, norm_by
from harness import TARGET
from networks import layers
from programs import fault, record_scale

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
in_browser = pytest.mark.once

HOSTILE = "</script><!--<script>document.title='x'</script><img src=x> &amp; \"' \u2028é😀\x01"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1400,900", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())

    def texts(self, selector):
        assert self.browser.get_log("browser") == []
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent.trim())",
            selector)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def selected(self):
        facts = dict(zip(self.texts("#detail dt"), self.texts("#detail dd")))
        return self.texts("#detail h2")[0], facts["Host"], facts["Target"]


def made_up(case, host, target, verdict="identical", **more):
    return {"archive": f"c{case}.reprise", "name": f"c{case}", "target": target, "host": host,
            "device": "made up", "verdict": verdict, "reason": "", "outputs": [],
            "seconds": {"setup": 0.5, "run": 0.003, "golden": 0.002}, **more}


def report(reprise, results, *options, status=1):
    reprise.write("r.json",
                  {"version": 1, "shard": "0/1", "planned": len(results), "results": results})
    run = reprise.plain("report", "r.json", "--html", "r.html", *options)
    assert run.status == status, run.err
    return reprise / "r.html"


def test_a_report_of_the_json_is_the_same_page(reprise):
    record_scale(reprise)
    reprise.plain("replay", "scale.reprise", "--target", TARGET, "--json", "r.json", "--exact",
                  "--html", "run.html", env=fault("ONE_WRONG"))
    again = reprise.plain("report", "r.json", "--html", "-")
    page = (reprise / "run.html").read_text()
    assert again.out == page.replace("written by reprise replay", "written by reprise report")


def test_times_round_alike_before_and_after_the_json(reprise):
    seconds = {"setup": 0.01619849, "run": 1.2345678}
    page = report(reprise, [made_up(0, "h", "cpu", seconds=seconds)], "--json", "again.json",
                  status=0)
    assert reprise.plain("report", "again.json", "--html", "-").out == page.read_text()


@in_browser
def test_a_failure_is_explained(reprise, browser):
    record_scale(reprise)
    result = reprise.on_target("replay", "scale.reprise", "--html", "r.html",
                               env=fault("UNWRITTEN_TAIL")).on()
    page = Page(browser, reprise / "r.html")
    assert browser.title == "reprise: 1 FAILED"
    assert "-DUNWRITTEN_TAIL" in page.texts("#stack mark")
    assert page.texts("#matrix td") == ["mismatch"]
    assert page.texts("#command") == [result["command"]]
    assert page.texts(".histogram title") == [
        "0 ULP: 976 elements", "NaN against a number: 24 elements"]
    assert page.texts(".map title") == [f"[{index}]: bad" for index in range(976, 1000)]
    assert {"Run, golden", "Run, now"} <= set(page.texts(".times span"))
    assert page.texts("[src], [href]") == []

    backgrounds = []
    for scheme in ["dark", "light"]:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        backgrounds.append(page.find("#detail").value_of_css_property("background-color"))
    assert backgrounds[0] != backgrounds[1]


@in_browser
def test_text_stays_text(reprise, browser):
    fields = dict.fromkeys(["archive", "device", "reason", "details", "kernel", "command"], HOSTILE)
    changes = [{"what": HOSTILE, "before": None, "after": HOSTILE}]
    page = Page(browser, report(
        reprise, [made_up(0, HOSTILE, "cpu", "crash", stack_changes=changes, **fields)]))
    assert browser.title == "reprise: 1 FAILED" and page.texts("img") == []
    for selector in ["#matrix tbody th", ".reason", "#detail pre", "#command", "#stack td"]:
        assert page.texts(selector)[0] == HOSTILE


@in_browser
def test_a_cluster_by_keyboard_and_filters(reprise, browser):
    odd = {(150, 2, 1): "crash", (7, 0, 3): "mismatch", (9, 1, 0): "drift"}
    results = [made_up(case, f"n{host}", f"hip:{gpu}", odd.get((case, host, gpu), "identical"))
               for case in range(250) for host in range(3) for gpu in range(4)]
    page = Page(browser, report(reprise, results))
    assert page.texts("#position") == ["1–100 of 250, worst first"]
    assert page.texts("#matrix tbody th")[:4] == [f"c{case}.reprise" for case in (150, 7, 9, 0)]
    assert page.selected() == ("crash c150.reprise", "n2", "hip:1")
    assert "1.50×" in page.texts(".times b")

    page.press("n")
    assert page.selected() == ("mismatch c7.reprise", "n0", "hip:3")
    page.press(Keys.DOWN, Keys.RIGHT)
    assert page.selected() == ("drift c9.reprise", "n1", "hip:0")
    page.press(*[Keys.PAGE_DOWN] * 5, Keys.END)
    assert page.texts("#position") == ["101–200 of 250, worst first"]
    assert page.selected() == ("identical c101.reprise", "n2", "hip:3")
    page.press("/")
    page.press("c24")
    assert len(page.texts("#matrix tbody th")) == 11
    page.press("n")
    assert page.texts("#position") == ["No case matches"]
    page.press(Keys.BACKSPACE * 4, Keys.TAB, "n1")
    assert page.texts("#matrix thead th")[1:] == [f"n1 hip:{gpu}" for gpu in range(4)]
    page.press(Keys.BACKSPACE * 2, Keys.TAB, Keys.SPACE, Keys.TAB, Keys.SPACE)
    assert page.texts("#matrix td") == ["crash 1/12", "mismatch 1/12"]
    page.find("#only-failures").click()
    page.find("[value=drift]").click()
    assert page.texts("#matrix tbody th") == ["c9.reprise"]

    browser.get("about:blank")  # or the page may still write its last selection into the address
    browser.get((reprise / "r.html").as_uri() + "#2999")
    assert page.selected() == ("identical c249.reprise", "n2", "hip:3")


@in_browser
def test_shards_are_grouped_and_the_policy_holds(reprise, browser):
    results = [made_up(case, f"n{case}", "hip:0", "drift" if case == 5 else "identical")
               for case in range(8)]
    page = Page(browser, report(reprise, results, "--exact"))
    assert page.texts("#matrix thead th") == ["Case", "hip made up ✕1"]
    assert page.texts("#matrix .failure") == ["drift"]


@in_browser
def test_the_error_along_the_calls(reprise, browser):
    layers().record(reprise, "old.reprise")
    layers(1, norm1=norm_by("scale_short"), **HARMLESS).record(reprise, "new.reprise")
    reprise.run("check", "new.reprise", "--against", "old.reprise", "--target", "cpu",
                "--html", "check.html")
    page = Page(browser, reprise / "check.html")
    assert len(page.texts(".calls circle.sampled")) == 9
    assert [it.split(":")[0] for it in page.texts(".calls circle.good, .calls circle.bad")] == [
        "model.layers.0.product (aten", "model.layers.1.norm (aten"]
    assert [it.split(":")[0] for it in page.texts(".calls g:has(.blamed) title")] == [
        "model", "model.layers", "model.layers.1", "model.layers.1.norm"]
    assert page.texts(".map rect.bad") == [f"[15, {at}]: bad" for at in range(56, 64)]
    reprise.run("diff", "old.reprise", "new.reprise", "--html", "diff.html")
    assert len(Page(browser, reprise / "diff.html").texts(".calls circle")) == 9
