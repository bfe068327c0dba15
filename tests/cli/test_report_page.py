"""The HTML report as headless Chromium lays it out: wide and narrow, light and dark."""
import html
import json
import re
import shutil
import subprocess

import pytest

from test_report import HOSTILE, store, store_history

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# The report runs no script, so a page around it measures it in frames.
PROBE = """<script>
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")]
  .map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    const style = element => frame.contentWindow.getComputedStyle(element);
    const edges = element => element.getBoundingClientRect();
    return {
      scheme: frame.style.colorScheme,
      overflow: page.documentElement.scrollWidth - frame.clientWidth,
      background: style(page.body).backgroundColor,
      inks: [...new Set(all("h1, p, span, td, th, dt").map(element => style(element).color))],
      foreign: all("img, script, link, a, iframe, [src], [href]").length,
      text: page.body.innerText,
      drawn: all("figure .bars, figure .dots").map(path => edges(path).width),
      clipped: all("figure text").filter(text =>
        edges(text).left < edges(text.closest("figure")).left ||
        edges(text).right > edges(text.closest("figure")).right).length,
    };
  }));
</script>"""


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


def contrast(a, b):
    darker, lighter = sorted((luminance(a), luminance(b)))
    return (lighter + 0.05) / (darker + 0.05)


def measure(benchvet, pages):
    frames = [f'<iframe style="width:{width}px;height:9000px;color-scheme:{scheme}" '
              f'srcdoc="{html.escape(page)}"></iframe>'
              for page in pages for width, scheme in ((340, "dark"), (1200, "light"))]
    probe = benchvet.write("probe.html", "<meta charset=utf-8>" + PROBE + "".join(frames))
    browser = subprocess.run(
        [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
         f"--user-data-dir={benchvet.folder / 'browser'}", "--dump-dom", probe.as_uri()],
        env=benchvet.env, capture_output=True, encoding="utf-8", timeout=300, check=True)
    return json.loads(html.unescape(re.search(r"<body>(\[.*\])", browser.stdout, re.S)[1]))


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_pages_read_well_in_a_browser(benchvet):
    name = HOSTILE.replace("\x1b", "") + "x" * 100
    store_history(benchvet)
    for level in (1000, 1100):
        store(benchvet, {"parse": level, name: 5e9 / level})
    subjects = ([], ["--compare", "last~1", "last"], ["--history", "parse"])
    views = measure(benchvet, [benchvet("report", "--format", "html", *subject).stdout
                               for subject in subjects])

    assert len(views) == 6 and all(name in view["text"] for view in views[:4])
    for view in views:
        assert view["overflow"] <= 0 and view["clipped"] == 0 and view["foreign"] == 0
        assert view["drawn"] and min(view["drawn"]) > 10
        assert (luminance(view["background"]) < 0.5) == (view["scheme"] == "dark")
        assert min(contrast(ink, view["background"]) for ink in view["inks"]) >= 4.5
