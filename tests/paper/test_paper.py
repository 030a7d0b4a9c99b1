"""The tables for a paper say what the report says, and anyone's text stays text in them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from paper.latex import compiled, needs_latex

import darkforest
from darkforest import write_latex, write_markdown
from darkforest.reports.document import (
    Bullets,
    Caution,
    Chapter,
    Collection,
    Column,
    Document,
    Group,
    Heading,
    Paragraph,
    Quote,
    Span,
    TableBlock,
    label_column,
    prose_column,
)
from darkforest.reports.paper.latex import latex
from darkforest.reports.paper.markdown import markdown
from darkforest.reports.paper.outline import on_one_line
from support.runs import bot_spec, cli, snapshot

HOSTILE = [
    "a|b\\|c\\",
    "<b>bold</b> <!-- &amp;",
    "[link](https://example.org) ![x](y) www.example.org a@example.org",
    r"\input{other} ^^5cinput \end{document}",
    "100% & $x_1$ #1 ~{",
    "[3pt] first",
    "* star **two** `code`",
    "1. one",
    "---",
    "# heading #",
    "a--b ,,c'' !` \"d\"",
    "line\n\n    break\x1b[0m\u202e",
    "Zoë Łukasz ß β 中文 🙂",
]
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def report_of(*blocks):
    return Collection([Document("Title", [], [Chapter("c", "Chapter", blocks)])])


def everywhere(text):
    """Blocks with the text in nine places."""
    columns = [label_column(text), Column("n", emphasis="strong"), prose_column("code")]
    table = TableBlock(columns, [[text, text, Span(text, "code")]], text, [text])
    return [Heading(text), Paragraph(text), Bullets([text]), table]


def shown(source):
    """The text of each heading, paragraph and cell. Nothing in them may be more than text, bold or code."""
    texts = []
    for token in PARSER.parse(source):
        assert token.type not in ("html_block", "code_block", "hr", "blockquote_open", "ordered_list_open")
        if token.type == "inline":
            assert {each.type for each in token.children} <= {
                "text",
                "strong_open",
                "strong_close",
                "code_inline",
            }
            texts.append("".join(each.content for each in token.children))
    return texts


def assert_stays_text(text):
    own = on_one_line(text).strip()
    assert shown(markdown(report_of(*everywhere(text)))) == [
        "Title",
        "Chapter",
        *[own] * 5,
        "n",
        "code",
        *[own] * 4,
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("paper") / "run"
    agents = [{"bot": "random", "name": "*a|b_&%"}, {"bot": "random", "name": r"[\input{x}]"}]
    darkforest.run(bot_spec(*agents, deals=40) | {"game": "kuhn-poker", "options": {}}, out)
    return out


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_stays_text_in_markdown(text):
    assert_stays_text(text)


@pytest.mark.slow
@settings(max_examples=500, deadline=None)
@given(st.text("\\`*_[]()<>&|~#!+-=:.;/ \n\t\xa0a1", min_size=1, max_size=8).filter(str.strip))
def test_any_punctuation_stays_text_in_markdown(text):
    assert_stays_text(text)


def test_a_bare_address_is_broken_for_readers_that_would_link_it():
    assert r"https\:\//example\.org www\.a\.b" in markdown(
        report_of(Paragraph("https://example.org www.a.b"))
    )


def test_latex_holds_no_command_or_bracket_of_a_text():
    source = latex(report_of(*(block for text in HOSTILE for block in everywhere(text))))
    assert not re.search(r"\\input|\^\^|^[\[*]|\\item \[|(?<!\\)% &", source, re.MULTILINE)
    assert source.count(r"\end{document}") == 1


@pytest.mark.parametrize("render", [markdown, latex])
def test_warnings_and_notes_are_kept_and_quotations_are_not(render):
    table = TableBlock([label_column("Agent")], [], notes=["A note."])
    text = render(report_of(Caution("Take care."), table, Quote("Unreviewed")))
    assert ("Take care." in text, "A note." in text, "Unreviewed" in text) == (True, True, False)


def test_the_standings_have_the_reports_figures_and_intervals(run, tmp_path):
    md, tex = tmp_path / "t.md", tmp_path / "t.tex"
    printed = cli("report", run, "--markdown", md, "--latex", tex).out
    cells, estimates = shown(md.read_text(encoding="utf-8")), re.findall(r"(\S+) +±(\d\S*)", printed)
    assert len(estimates) >= 2
    assert {"*a|b_&%", r"[\input{x}]", *(f"{value} ±{margin}" for value, margin in estimates)} <= set(cells)
    assert all(rf"$\pm${margin}" in tex.read_text(encoding="utf-8") for _, margin in estimates)
    write_markdown(run, tmp_path / "same.md")
    assert (tmp_path / "same.md").read_bytes() == md.read_bytes()


@pytest.mark.parametrize("flags", [("--markdown", "kept.txt"), ("--latex", "kept.txt"), ("--latex", "t.csv")])
def test_a_bad_target_leaves_every_file_as_it_was(run, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.txt").write_text("mine")
    assert cli("report", run, "--csv", "t.csv", *flags).code == 2
    assert snapshot(tmp_path) == {"kept.txt": b"mine"}


@pytest.mark.slow
@needs_latex
def test_a_real_report_compiles(run, tmp_path):
    write_latex(run, file := tmp_path / "t.tex")
    text, log = compiled(file)
    assert r"[\input{x}]" in text
    assert "Overfull" not in log


@pytest.mark.slow
@needs_latex
def test_hostile_wide_and_long_tables_compile_and_fit(tmp_path):
    (tmp_path / "other.tex").write_text("INCLUDED")
    figures = [Column(f"judge number {n}", group=Group(HOSTILE[4])) for n in range(20)]
    wide = TableBlock([label_column("Agent"), *figures], [[text, *["9753 ±56"] * 20] for text in HOSTILE])
    letters = [chr(code) for code in range(0x20, 0x400)]
    long = TableBlock(
        [label_column("Letters")], [["".join(letters[n : n + 8])] for n in range(0, len(letters), 8)]
    )
    blocks = [block for text in HOSTILE for block in everywhere(text)]
    (file := tmp_path / "t.tex").write_text(latex(report_of(*blocks, wide, long)), encoding="utf-8")
    text, log = compiled(file)
    assert "INCLUDED" not in text
    assert all(
        each in text for each in (r"\input{other}", "[3pt]", "* star", "a--b", "[U+4E2D]", "<b>bold</b>")
    )
    assert text.count("9753") == 20 * len(HOSTILE)
    assert "Overfull" not in log
    assert "Missing character" not in file.with_suffix(".log").read_text(errors="replace")
