"""Follows each guide as its reader would: saves its files, and runs its commands."""

import re
import shlex

import pytest
import yaml

from harness.office import command
from savefold_daemon.config import Settings
from savefold_daemon.workspace import BUILT_IN

DOCS = BUILT_IN / "docs"
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\s*)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("guide", ["experts", "authors", "admins"])
def test_a_guides_examples_work(office, monkeypatch, guide):
    monkeypatch.chdir(office.root)
    command("init", "--examples")
    office.run()
    id, done = office.proposal("Crush rock from the cutting for the sub-base", "fv42-road")["id"], 0
    for path, language, text in BLOCK.findall((DOCS / f"{guide}.md").read_text().replace("<id>", id)):
        if path or language == "json":
            office.write(path or f"inbox/{done}.json", text)
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line)
            code, printed = command(*arguments)
            assert (program, code) == ("savefold", 0), printed
        done += 1
        office.run()
    assert done >= 2
    assert office.status()["refused_files"] == []
    assert {project["status"] for project in office.status()["projects"]} == {"complete"}
    assert bool(office.promoted("fv42-road")) == (guide == "experts")


def test_every_setting_is_documented_and_the_example_of_experts_is_valid():
    page = (DOCS / "settings.md").read_text()
    assert [key for key in Settings.model_fields if f"`{key}`" not in page] == []
    [(_, _, example)] = BLOCK.findall((DOCS / "decisions.md").read_text())
    assert len(Settings.model_validate(yaml.safe_load(example)).experts) == 2


def _prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", _prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_the_pages_lead_somewhere():
    for page in (BUILT_IN / "README.md", BUILT_IN / "CHANGELOG.md", *DOCS.glob("*.md")):
        prose = re.sub(r"`[^`\n]*`", "", _prose(page))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in _anchors(target), f"{page.name} links to {file}#{anchor}"
