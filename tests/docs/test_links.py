"""Every link in the manual leads somewhere, and every page can be reached."""

import re

import pytest
from markdown import PAGES, ROOT, name_of, prose_of


def links_of(page):
    """The file and the anchor of each link within the project."""
    prose = re.sub(r"`[^`\n]*`", "code", prose_of(page))
    for link in re.findall(r'(?:\]\(|src=")([^)"]+)', prose):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    return [
        f"{path.name}#{anchor}"
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `--top` flag\n[one](#the---top-flag), [two](#bottom) and [`three`](b.md)\n")
    assert broken_links(page) == ["a.md#bottom", "b.md#"]


def test_the_readme_lists_every_page():
    listed = {path for path, _ in links_of(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} <= listed
