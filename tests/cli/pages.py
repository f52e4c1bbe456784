"""Reads the pages that --html writes: their data, and what a browser makes of them."""

import base64
import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest

CHROMIUM = shutil.which("chromium")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")
UNSEEN, EQUAL, PASSING, TOO_LOW, TOO_HIGH, DIFFERS, UNMATCHED = range(7)

BEFORE = """<script>
const problems = [];
addEventListener("error", (event) => problems.push(event.message));
</script>"""
AFTER = """<script>
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const press = (text) => all("button").find((button) => button.textContent === text).click();
function enter(selector, value, event) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event(event));
}
/** Where a canvas is not white, as shares of its width and height: left, top, right, bottom. */
function inked(selector) {
  const {width, height} = one(selector);
  const {data} = one(selector).getContext("2d").getImageData(0, 0, width, height);
  const points = range(width * height).filter((i) => data[4 * i + 1] < 250);
  const [xs, ys] = [points.map((i) => i %% width), points.map((i) => Math.floor(i / width))];
  return points.length === 0 ? null : [Math.min(...xs) / width, Math.min(...ys) / height,
                                       (Math.max(...xs) + 1) / width, (Math.max(...ys) + 1) / height];
}
let result = null;
try { result = (() => { %s })(); } catch (error) { problems.push(error.stack); }
const fetched = performance.getEntriesByType("resource").map((entry) => entry.name);
document.documentElement.textContent = JSON.stringify({result, problems, fetched});
</script>"""


def cells_of(raster):
    """Levels of reference, candidate and error, and the state, along the last axis."""
    counts = [-(-length // side) for length, side in zip(raster["extent"], raster["cell"], strict=True)]
    return np.frombuffer(base64.b64decode(raster["cells"] + "=="), np.uint8).reshape(*counts, 4)


def states_of(raster):
    return cells_of(raster)[..., 3]


def pooled(mask, raster):
    """Whether any element of each of the raster's cells is set."""
    for axis, (start, length, side) in enumerate(
        zip(raster["start"], raster["extent"], raster["cell"], strict=True)
    ):
        part = mask.take(range(start, start + length), axis)
        mask = np.logical_or.reduceat(part, range(0, length, side), axis)
    return mask


class Page:
    def __init__(self, path, result=None):
        self.result = result
        self.path = path
        self.text = path.read_text()
        self.data = json.loads(re.search(r'id="data">(.*?)</script>', self.text, re.S)[1])
        names = {row[0]: row[1] for row in self.data["rows"]}
        self.pictures = {names[pictures.pop("number")]: pictures for pictures in self.data["pictures"]}

    def browse(self, script):
        """What the script returns, once the page has run with no error and no request."""
        copy = self.path.with_suffix(".probed.html")
        text = self.text.replace("<body>", "<body>" + BEFORE).replace("</body>", AFTER % script + "</body>")
        copy.write_text(text)
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={copy.parent / 'browser'}"]
        done = subprocess.run(
            [CHROMIUM, *flags, "--dump-dom", copy.as_uri()], capture_output=True, text=True, timeout=200
        )
        found = re.search(r'\{"result".*"fetched":\[.*?\]\}', done.stdout, re.S)
        assert found, done.stderr
        outcome = json.loads(html.unescape(found[0]))
        assert (outcome["problems"], outcome["fetched"]) == ([], [])
        return outcome["result"]
