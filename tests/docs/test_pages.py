"""What the pages say of each other and of the project is so."""

import re

import yaml

import grnray
from grnray.inputs.readers.settings import flatten
from scripts import reference
from tests.conftest import ROOT
from tests.docs.pages import PAGES, each, prose
from tests.docs.terminal import missing_files


def links(page):
    """The file and the anchor of each link inside the project."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "code", prose(page))):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


@each(PAGES)
def test_the_files_and_settings_that_a_page_names_exist(page):
    code = " ".join(re.findall(r"`([^`\n]+)`", prose(page)))
    assert missing_files(code) == []
    known = dict(flatten(grnray.Settings().model_dump()))
    assert set(re.findall(r"--set '?([a-z_.]+)=", code)) <= set(known)


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    assert set((ROOT / "docs").glob("*.md")) <= {file for file, _ in links(readme)}


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python scripts/reference.py"


def test_the_changelog_and_the_citation_have_this_version():
    assert f"## {grnray.__version__}" in prose(ROOT / "CHANGELOG.md")
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == grnray.__version__
    for paper in citation["references"]:
        assert paper["journal"] and paper["authors"][0]["family-names"]
