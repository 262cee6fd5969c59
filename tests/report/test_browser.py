"""The page in a real browser, from a local file."""

import shutil

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]

# Labels that leave their figure or touch another, and anything wider than the window.
FAULTS = """() => {
  const faults = [];
  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map(t => [t.textContent, t.getBoundingClientRect()]);
    labels.forEach(([text, a], i) => {
      if (a.left < frame.left - 1 || a.right > frame.right + 1 ||
          a.top < frame.top - 1 || a.bottom > frame.bottom + 1) faults.push(`clipped: ${text}`);
      for (const [other, b] of labels.slice(i + 1))
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)
          faults.push(`overlap: ${text} / ${other}`);
    });
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}"""  # noqa: E501


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_page_is_quiet_offline_and_legible(tab, report, tmp_path):
    path = tmp_path / "report.html"
    path.write_bytes(report.files["report.html"])
    complaints, requests = [], []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(str(error)))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(path.as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.locator("figure svg").count() == sum(name.endswith(".svg") for name in report.files)
    for width in (1200, 360):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(FAULTS) == []

    tab.set_viewport_size({"width": 672, "height": 1000})  # A4 within its margins.
    tab.emulate_media(media="print")
    assert tab.evaluate(FAULTS) == []
    assert complaints == []
    assert requests == [path.as_uri()]


def test_faults_are_noticed(tab):
    tab.set_content(
        '<svg width="50" height="50"><text y="20">too long to fit</text><text y="22">x</text></svg>'
    )
    assert tab.evaluate(FAULTS) == [
        "clipped: too long to fit",
        "overlap: too long to fit / x",
    ]
