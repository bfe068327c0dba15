"""Every link between the pages of the manual leads to a file, and to a heading if it names one."""
import re

import pytest

from conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def links(page):
    """The (file, anchor) of each link that stays within the project."""
    targets = re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert set(PAGES[1:]) <= linked


def test_the_sources_name_only_pages_that_exist():
    named = {(name, path) for path in ROOT.glob("[!.]*/**/*.*")
             if path.suffix in (".c", ".h", ".py", ".mk", ".md", ".1")
             for name in re.findall(r"\bdocs/[\w-]+\.md", path.read_text(errors="replace"))}
    assert named
    assert not [(name, path) for name, path in named if not (ROOT / name).exists()]
