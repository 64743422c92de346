"""Links into the manual, from its own pages and from the code, lead somewhere."""

import re

import pytest

from harness import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("format/*.md"),
                *ROOT.glob("tests/**/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, folder, page=None):
    path, _, anchor = link.partition("#")
    target = folder / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page.parent, page)] == []


def test_the_pages_that_the_code_names_exist():
    files = [ROOT / "Makefile", *ROOT.glob("format/*.json")]
    for folder in ["src", "include", "kernels", "tools"]:
        files += [path for path in (ROOT / folder).rglob("*") if path.is_file()]
    named = {link for path in files for link in re.findall(
        r"\b(?:docs|format)/[\w-]+\.md(?:#[\w-]+)?", path.read_text(errors="replace"))}
    assert named
    assert [link for link in named if not resolves(link, ROOT)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md")
            if f"](docs/{page.name}) |" not in readme] == []
