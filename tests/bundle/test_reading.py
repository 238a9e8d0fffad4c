import unicodedata
from datetime import date

import pytest

from harness.office import note
from savefold.bundle.data import Constraint
from savefold.bundle.navigate import context
from savefold.bundle.read import read_bundle
from savefold_daemon.fs.folders import read_bundle_folder


def bundle(files):
    return read_bundle(
        "b", {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    )


def reached(files):
    return [concept.id for concept in context(bundle(files))]


def test_context_is_what_the_index_leads_to_nearest_first():
    files = {
        "index.md": "[a](notes/a%20b.md) [gone](nothing.md) [out](../secret.md) [web](https://example.org/c.md)",
        "notes/a b.md": "[c](/c.md#top) [back](../index.md) `[code](/lone.md)`",
        "c.md": "[d](deep/)",
        "deep/d.md": "No type, still a note.",
        "lone.md": "Nothing links here.",
    }
    assert reached(files) == ["notes/a b", "c", "deep/d"]


def test_an_index_is_made_up_where_there_is_none():
    assert reached({"a [1].md": "# [x](y)", "sub/b.md": "", "log.md": "", ".hidden/c.md": ""}) == [
        "a [1]",
        "sub/b",
    ]


def test_verdicts_are_never_context():
    files = {
        "index.md": "[v](v.md) [w](verdicts/w.md)",
        "v.md": note("Verdict"),
        "verdicts/w.md": note("constraint"),
    }
    assert (bundle(files).concepts, bundle(files).data, reached(files)) == ({}, (), [])


def test_links_and_names_match_in_either_unicode_form():
    decomposed = unicodedata.normalize("NFD", "Ås.md")
    assert reached({"index.md": "[å](Ås.md)", decomposed: ""}) == ["Ås"]
    [question] = bundle({"Ås.md": "", decomposed: ""}).questions
    assert "Unicode" in question.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_frontmatter_is_read_as_it_was_typed(encoding):
    text = "---\r\nType: Constraint\r\ntitle: Rør\r\nlines: 03.10\r\nprotected: Yes\r\ncontent: x\r\n---\r\n"
    [constraint] = bundle({"c.md": text.encode(encoding)}).all(Constraint)
    assert (constraint.title, constraint.lines, constraint.protected) == ("Rør", ("03.10",), True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (note("project", confidental=True), "looks like `confidential`"),
        (note("note", confidentail=True), "looks like `confidential`"),
        (note("costs", file="a.csv", scael=1000), "looks like `scale`"),
        (note("project", stgae="contracted"), "looks like `stage`"),
        (note("contraint", protected=True), "looks like `constraint`"),
        (note("project", discount_rate="3%"), "discount_rate"),
        ("---\ntype: project\na: " + "[" * 40 + "]" * 40 + "\n---\n", "nested deeper than 32"),
        ("---\rtype: constraint\rprotected: true\r", "never closed"),
        ("---\ntype: project\nstage: a\nstage: b\n---\n", "line 4"),
        ("---\ntype: project\na: &a [1]\nb: *a\n---\n", "aliases"),
        ("---\ntype: project\na: " + "[" * 100_000 + "\n---\n", "nest"),
    ],
    ids=lambda value: value[-25:],
)
def test_doubtful_data_is_a_question_that_names_the_file(text, words):
    [question] = bundle({"x.md": text}).questions
    assert question.message.startswith("x.md")
    assert words in question.message


def test_a_broken_plain_note_blocks_nothing():
    read = bundle({"x.md": "---\ntitle: a: b\n---\nText", "y.md": note("project", state="Michigan")})
    assert (read.questions, [notice.file for notice in read.notices]) == ((), ["x.md"])


def test_an_unreadable_date_is_never_fresh():
    days = {"a": "2027-06-01", "b": "2027-06-02T00:00:00Z", "c": "soon"}
    concepts = bundle({f"{name}.md": note("note", stale_after=day) for name, day in days.items()}).concepts
    assert [name for name in days if concepts[name].stale(date(2027, 6, 1))] == ["a", "c"]


@pytest.mark.parametrize("name", ["acme_retail", "ga4"])
def test_the_formats_sample_bundles_read_cleanly(data, name):
    read = read_bundle(name, read_bundle_folder(data / "okf" / name).files)
    assert (len(context(read)), read.questions, read.notices) == (9, (), ())
