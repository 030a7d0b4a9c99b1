"""The docs hold no dead link, no command that would not parse, no spec that would not load, and no leftover."""

import re
import shlex
import tomllib
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from darkforest.cli.app import app
from darkforest.cli.listing import SECTIONS
from darkforest.engine import InputError
from darkforest.tournaments.sweeps.expanding import spec_or_sweep

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
INDEX = ROOT / "docs" / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
OTHER_PROGRAMS = {"make", ".ci/run", "python", "pytest"}


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def links(page):
    found = (each.attrs.get("href") or each.attrs.get("src") for each in inline(page))
    return [unquote(link) for link in found if link and not re.match(r"[a-z]+:", link)]


def linked_files(page):
    return {(page.parent / link.partition("#")[0]).resolve() for link in links(page)}


def anchors(page):
    """As GitHub makes them."""
    found = []
    for before, token in zip(tokens(page), tokens(page)[1:], strict=False):
        if before.type == "heading_open":
            name = re.sub(r"[^\w -]", "", "".join(each.content for each in token.children).lower())
            name = name.replace(" ", "-")
            found.append(next(n for n in (name, *(f"{name}-{i}" for i in range(1, 9))) if n not in found))
    return found


def dead_links(page):
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = (page.parent / file).resolve() if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@cache
def commands():
    return get_command(app).commands


def fault_in(words, whole):
    """A `whole` line must parse. Of a synopsis or a mention, the command and its flags must exist."""
    if words[0] in ("--help", "--version"):
        return None
    if (command := commands().get(words[0])) is None:
        return "no such command"
    flags = {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}
    if unknown := {word.partition("=")[0] for word in words if word.startswith("--")} - flags:
        return f"no {', '.join(sorted(unknown))}"
    if whole and "--help" not in words:
        try:
            command.make_context(words[0], words[1:])
        except Exception as error:  # Typer's usage errors have no class that all of its versions share
            return str(error) or type(error).__name__
    return None


def shell_lines(script):
    for line in script.replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|[|;&$]\s+|bin/)\s*darkforest (.*)", line.partition(" # ")[0]):
            words = shlex.split(found[1])
            yield words[: next((n for n, word in enumerate(words) if word in ("|", ">", "&&", "&")), None)]


def shown_commands(page):
    for script in blocks(page, "sh"):
        yield from ((words, True) for words in shell_lines(script))
    heading = None
    for place, token in enumerate(tokens(page)):
        opened = [each.type for each in tokens(page)[max(place - 2, 0) : place]]
        if opened == ["tr_open", "th_open"]:
            heading = token.content
        in_table = heading == "Command" and opened == ["tr_open", "td_open"]
        spans = [each.content for each in token.children or () if each.type == "code_inline"]
        for index, span in enumerate(spans):
            words = re.sub(r"[][]", " ", span).split()
            if words[:1] == ["darkforest"] and words[1:]:
                yield words[1:], False
            elif in_table and not index and words[0] not in OTHER_PROGRAMS:
                yield words, False


def bad_commands(page):
    for words, whole in shown_commands(page):
        if fault := fault_in(words, whole):
            yield f"{' '.join(words)}: {fault}"


def bad_toml(page):
    for block in blocks(page, "toml"):
        try:
            data = tomllib.loads(block)
            if "game" in data and "agents" in data:
                spec_or_sweep(data, None)
        except (tomllib.TOMLDecodeError, InputError) as error:
            yield str(error)


LEFTOVER = re.compile(
    r"(?<![\w.~/])/(?:work|root|Users|home)/\w"
    r"|\b[Ii]ssues? #?\d+\b|\(#\d+\)"
    r"|\b(?:TODO|FIXME|TBD|XXX|PLACEHOLDER|GOES HERE|GO HERE)\b|[Ll]orem ipsum"
)


def leftovers(file):
    return [found[0] for found in LEFTOVER.finditer(file.read_text(encoding="utf-8"))]


def in_pages(check, files=PAGES):
    return [f"{file.relative_to(ROOT)}: {fault}" for file in files for fault in check(file)]


def test_every_link_and_anchor_resolves():
    assert in_pages(dead_links) == []


def test_every_page_is_in_the_index():
    assert set(PAGES) - linked_files(INDEX) == {README, INDEX}


def test_the_readme_leads_to_the_index_and_into_every_folder():
    assert INDEX in linked_files(README)
    assert {page.parent for page in PAGES[1:]} <= {file.parent for file in linked_files(README)}


def test_every_command_shown_parses():
    assert in_pages(bad_commands) == []
    assert {words[0] for page in PAGES for words, _ in shown_commands(page)} >= set(commands())


def test_every_example_in_the_help_parses():
    examples = [words for command in commands().values() for words in shell_lines(command.epilog)]
    assert len(examples) >= len(commands())
    assert [(words, fault) for words in examples if (fault := fault_in(words, whole=True))] == []


def test_the_help_lists_every_command_once_within_80_columns():
    listed = [line for section in SECTIONS.values() for line in section.items()]
    assert sorted(name for name, _ in listed) == sorted(commands())
    assert max(len(summary) for _, summary in listed) + max(map(len, commands())) + 4 <= 78


def test_every_toml_block_parses_and_every_whole_spec_loads():
    assert in_pages(bad_toml) == []


def test_every_file_that_the_architecture_names_exists():
    spans = [each.content for each in inline(ROOT / "docs/architecture.md") if each.type == "code_inline"]
    named = [span for span in spans if re.fullmatch(r"\w+/[\w/]*\.py", span)]
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_nothing_holds_a_machine_path_an_issue_number_or_a_placeholder():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = [*settings["tool"]["setuptools"]["package-dir"].values(), "docs", "examples", "benchmarks"]
    kinds = {".py", ".md", ".toml", ".html", ".css", ".js", ".tcss", ".sh", ".svg"}
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.suffix in kinds]
    assert in_pages(leftovers, [README, *files]) == []


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (dead_links, "[a](absent.md)"),
        (dead_links, "# Here\n\n[a](#there)"),
        (bad_commands, "```sh\ndarkforest verfy RUN\n```"),
        (bad_commands, "```sh\ndarkforest verify RUN \\\n  --expected ROOT\n```"),
        (bad_commands, "```sh\ndarkforest export RUN --out\n```"),
        (bad_commands, "| Command |\n|---|\n| `report RUN [--pdf FILE]` |"),
        (bad_commands, "Run `darkforest report --pdf`."),
        (bad_toml, '```toml\ngame = "kuhn-poker"\ndeals = 1\nagents = [{ bot = "hunter" }]\n```'),
        (leftovers, "See issue 12."),
        (leftovers, "In /home/ada."),
        (leftovers, "TBD"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, check, text):
    page = tmp_path / "page.md"
    page.write_text(text, encoding="utf-8")
    assert len(list(check(page))) == 1
