"""Real Chromium for the tests of every page, and Firefox for those of the served ones.

A test module says `from browser import chromium, visit  # noqa: F401`, and a test then calls
`visit(path, PHONE)`. It fails if the page logs an error or asks for anything that it may not.
"""

import base64
import os
import shutil
from pathlib import Path

import pytest

DESKTOP, PHONE = (1200, 800), (390, 780)
FLAGS = (
    *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"),
    *("disable-background-networking", "disable-component-update"),
)


def start_chromium(*more_flags):
    webdriver = pytest.importorskip("selenium.webdriver")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not program or not shutil.which("chromedriver"):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (*FLAGS, *more_flags):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def start_firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    program = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
    if not program or not shutil.which("geckodriver"):
        pytest.skip("Firefox and its driver are not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    options.set_preference("ui.primaryPointerCapabilities", 6)  # a mouse: it is fine, and hovers
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


class Page:
    """A file or an address, freshly loaded on a screen of the given width and height."""

    def __init__(self, driver, path, size=DESKTOP, fragment=""):
        self.driver = driver
        driver.get("about:blank")  # or a change of fragment alone would load nothing
        screen = {"width": size[0], "height": size[1]}
        if driver.name == "firefox":  # whose window cannot be as narrow as a phone
            driver.browsing_context.set_viewport(driver.current_window_handle, viewport=screen)
        else:
            screen |= {"deviceScaleFactor": 1, "mobile": size == PHONE}
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        is_served = str(path).startswith("http:")
        driver.get((path if is_served else Path(path).absolute().as_uri()) + fragment)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, field="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e[arguments[1]])"
        return self.run(script, selector, field)

    def box(self, selector):
        """The first match's `left`, `top`, `right`, `bottom`, `width` and `height` on screen."""
        return self.run("return arguments[0].getBoundingClientRect()", self.one(selector))

    def press(self, *keys):
        """Type into whatever has the focus."""
        self.driver.switch_to.active_element.send_keys(*keys)

    def until(self, condition):
        """Wait for `condition()` to hold, as after a scroll or a timer."""
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 20, 0.05).until(lambda _: condition())

    def screenshot(self, path):
        self.driver.save_screenshot(str(path))

    def print_to(self, path):
        Path(path).write_bytes(base64.b64decode(self.driver.print_page()))


@pytest.fixture(scope="module")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def visit(chromium):
    yield lambda path, size=DESKTOP, fragment="": Page(chromium, path, size, fragment)
    assert chromium.get_log("browser") == []
