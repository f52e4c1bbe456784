"""The page that --html writes, in headless Chromium."""

import re

import numpy as np
import pytest
from pages import PASSING, Page, needs_browser, states_of
from support import ASSAY, DIFFERENT, ENVIRONMENT, ERROR, SAME, changed, h5, launch, run

HOSTILE = "<!--<script>'\"&amp;<img src=x onerror=problems.push(1)>${problems.push(2)}"


@pytest.mark.parametrize(
    ("candidate", "status", "verdict"),
    [(1, SAME, "Same"), (2, DIFFERENT, "Different"), ("", ERROR, "Could not compare")],
)
def test_the_verdict_needs_no_script(page, candidate, status, verdict):
    made = page(1, candidate or "absent.h5")
    assert made.result.status == status
    assert f"<h1>{verdict}</h1>" in made.text
    assert ("FAIL /x" in made.text) == (status == DIFFERENT)
    assert re.findall(r"\w+://[^\"]*", made.text) == ["http://www.w3.org/2000/svg"]


def test_a_page_replaces_only_an_earlier_page(tmp_path, runs):
    pair = h5(tmp_path / "a.h5", 1), h5(tmp_path / "b.h5", 1)
    other, target = h5(tmp_path / "c.h5", 1), tmp_path / "report.html"
    for path in (*pair, other):
        before = path.read_bytes()
        assert run("diff", *pair, "--html", path).returncode == ERROR
        assert path.read_bytes() == before
    assert run("diff", *pair, "--html", "-").stdout.startswith("<!DOCTYPE html>")
    assert run("diff", *pair, "--html", target).returncode == SAME
    # A run that is killed must not leave the earlier pass. The command is the program's grandparent.
    kill = ["sh", "-c", "kill -9 $(cut -d ' ' -f 4 /proc/$PPID/stat)"]
    runs.record("scalar=x:1")
    assert (
        launch(
            ASSAY,
            "verify",
            runs.golden,
            "--html",
            target,
            "--",
            *kill,
            env=ENVIRONMENT | {"TMPDIR": tmp_path},
        ).returncode
        == -9
    )
    assert target.read_text() == ""


def test_the_page_is_under_10_mb_however_much_fails(page):
    rng = np.random.default_rng(1)
    values = rng.random((52, 52, 52), "f4")
    images = {f"a{i}": values for i in range(41)}
    names = {f"z{i}" + "<\U0001f600" * 200: 1 for i in range(4000)}
    made = page(images | names, {name: changed(values, (51, 3, 7), 9) for name in images})
    assert made.path.stat().st_size < 10_000_000
    assert len(made.data["rows"]) < made.data["entryCount"] == 4041
    assert [(states_of(pictures["overview"]) > PASSING).sum() for pictures in made.pictures.values()] == [
        1
    ] * 40


@needs_browser
def test_names_stay_text(page, tmp_path):
    def content(value):
        def write(file):
            values = np.array([(0,), (value,)], [(HOSTILE + "</script>", "f8")])
            file.create_dataset(HOSTILE + "</script>", data=values).attrs[HOSTILE] = f"</pre>{HOSTILE}{value}"

        return write

    made = page(h5(tmp_path / HOSTILE, content(1)), content(2), "--ignore", HOSTILE + "unused")
    shown = made.browse("""return {elements: all("img").length, scripts: document.scripts.length,
        names: texts("td.name, h3"), files: texts("dd"),
        warnings: texts(".warning"), worst: texts(".worst td")}""")
    assert (shown["elements"], shown["scripts"]) == (0, 4)
    assert shown["names"] == [f"/{HOSTILE}</script>"] * 2
    assert shown["files"][0].endswith(HOSTILE)
    assert HOSTILE in shown["warnings"][0]
    assert shown["worst"][0] == f"[1].{HOSTILE}</script>"


@needs_browser
def test_findings_and_fits_are_shown(page):
    values = np.random.default_rng(3).random((40, 50))
    rules = '[[rule]]\nmatch = "mode"\nup_to = "sign"\n'
    made = page({"mode": values, "x": values}, {"mode": -values, "x": -values}, rules=rules)
    (finding,) = made.result.x["findings"]
    shown, causes, fit = made.browse("""one("[href='#entry-0']").click();
        return [texts(".finding :is(.kind, p, pre)"), texts("#arrays td:nth-child(4)"),
                one("#entry-0 .line").textContent]""")
    cause = "cause: constant (a wrong factor, sign or offset)"
    assert shown == [
        "scaled",
        finding["text"],
        cause,
        f"next: {finding['next_step']}",
        finding["rule"].strip(),
    ]
    assert causes == ["scaled; cause: constant", "up to a sign"]
    assert "divided by -1" in fit


@needs_browser
def test_the_table_sorts_and_filters(page):
    reference = {"a": 1.0, "step_9": 1.0, "step_10": 1.0, "gone": 1.0}
    made = page(reference, {"a": 1.0, "step_9": 10.0, "step_10": 11.0})
    script = """
        const acts = [() => {}, () => press("max abs"), () => press("max abs"), () => press("name"),
                      () => press("failed"), () => enter("[type=search]", "STEP", "input"),
                      () => press("passed")];
        return acts.map((act) => (act(), texts("#arrays td.name").join(" ")))"""
    assert made.browse(script) == [
        "/gone /step_9 /step_10 /a",
        "/step_10 /step_9 /a /gone",
        "/a /step_9 /step_10 /gone",
        "/a /gone /step_9 /step_10",
        "/gone /step_9 /step_10",
        "/step_9 /step_10",
        "",
    ]


@needs_browser
def test_one_bad_element_is_visible_where_it_lies(page):
    reference = np.ones((1501, 2003), "f4")
    corner, close_up, readout, labels = page(reference, changed(reference, (1500, 2002), 3)).browse("""
        const corner = inked("figure.error canvas");
        press("around the worst");
        const box = one("figure.error canvas").getBoundingClientRect();
        const mouse = {clientX: box.right - 3, clientY: box.bottom - 3};
        one("figure.error .map").dispatchEvent(new MouseEvent("mousemove", mouse));
        return [corner, inked("figure.error canvas"), one(".readout").textContent,
                texts("figure.error text")]""")
    assert corner == pytest.approx([0.988, 0.988, 1, 1], abs=0.004)
    assert close_up == pytest.approx([32 / 33, 32 / 33, 1, 1], abs=0.004)
    assert readout == "[1500, 2002] too high: reference ≈ 1, candidate ≈ 3, error ≈ 2.0e+00"
    assert {"axis 0", "axis 1", "1480", "2000", "2.0e+00", "fails (log scale)"} <= set(labels)


@needs_browser
def test_a_volume_has_a_choice_of_axes_and_slices(page):
    reference = np.zeros((8, 10, 20))
    candidate = changed(changed(reference, (2, 0, 0), 5), (6, 9, 9), 1)
    assert page(reference, candidate).browse("""
        return [() => {}, () => enter("[type=range]", 3, "input"), () => enter("[type=range]", 6, "input"),
                () => one("[type=checkbox]").click(), () => enter("[name=down]", 0, "change")]
          .map((act) => (act(), inked("figure.error canvas")))""") == [
        [0, 0, 0.05, 0.1],
        None,
        [0.45, 0.9, 0.5, 1],
        [0, 0, 0.5, 1],
        [0, 0.25, 0.05, 0.375],
    ]


@needs_browser
def test_odd_arrays_are_drawn_without_errors(page):
    huge, tiny = np.finfo(float).max, 5e-324
    lines = {
        "constant": ([1.0] * 4, [1.0, 1, 1, 2]),
        "close": ([1, 1 + 2e-16, 1, 1], [1 + 2e-16, 1, 1, 1]),
        "huge": ([huge, -huge, 0, 0], [-huge, huge, tiny, 0]),
        "tiny": ([0, tiny, 0, 0], [tiny, 0, 0, 0]),
        "nan": ([np.nan] * 4, [np.inf] * 4),
        "sign": ([0.0] * 4, [-0.0] * 4),
    }
    shapes = [(4,), (2, 2), (1, 4, 1)]
    sides = (
        {f"{name}{shape}": np.reshape(pair[side], shape) for name, pair in lines.items() for shape in shapes}
        for side in (0, 1)
    )
    assert page(*sides, "--bits").browse("""press("show more failures (8 left)");
        return [all("figure.values").length, all("figure.reference").length,
                one("main").innerHTML.match(/.{20}(NaN(?!,|<| or)|Infinity|undefined|null).{20}/g)]""") == [
        12,
        6,
        None,
    ]


def test_a_fingerprint_gives_its_estimates(runs):
    runs.record("step=1 large=99:2 step=2 large=99:2", "--fingerprint")
    result = runs.verify("step=1 large=99:2 step=2 large=99:3", "--rel-l2", 1e-6, "--html", "report.html")
    data = Page(runs.folder / "report.html").data
    estimate = pytest.approx(result["/step_2/large"]["estimate"]["rel_l2"], rel=1e-3)
    assert [point[1] for point in data["fields"][0]["points"]] == [0, estimate]
    assert "estimated at" in data["details"][0]["headline"]


@needs_browser
def test_a_run_shows_each_fields_error_by_step(runs):
    def steps(values):
        return " ".join(f"step={i} scalar=calm:1 scalar=e:{value}" for i, value in enumerate(values))

    runs.record(steps([1] * 5))
    runs.verify(steps([1, 1.001, 1.5, 3, "nan"]), "--atol", 0.01, "--html", "report.html")
    captions, points, first = Page(runs.folder / "report.html").browse(
        """return [texts(".history figcaption"), texts(".history:first-child circle"),
                   one("h3").textContent]"""
    )
    assert captions == ["efails 3 of 5, first at step 2", "calmpasses all 5 steps"]
    errors = ["0", "1.0e-03", "5.0e-01", "2.0e+00", "fails with no finite error"]
    assert points == [f"step {step}: {error}" for step, error in enumerate(errors)]
    assert first == "/step_2/e"
