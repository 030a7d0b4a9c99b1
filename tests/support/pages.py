"""A run whose every text is markup, a run with every kind of case, and an HTML report as data or in Chromium."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from html.parser import HTMLParser

import pytest

from darkforest import write_html
from darkforest.reports.release import Release
from darkforest.tournaments import run
from support.judged import add_judge, both
from support.runs import bot_spec, model
from support.server import Server, completion

NAME = "<script>n()</script>$\\x{$"
SPEECH = "<script>speech()</script><img src=x>"
RATIONALE = "</blockquote><script>rationale()</script>"
JUDGE = '"><i>kind'
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


class Without(Release):
    """Refuses those kinds of content."""

    def __init__(self, *kinds):
        self.kinds = kinds

    def why_kind(self, kind):
        return f"no {kind}" if kind in self.kinds else None

    def why_match(self, replay):
        return self.why_kind("matches")

    def why_text(self, kind, text, place):
        return self.why_kind(kind)


def marked_up_run(out):
    """`JUDGE` puts `NAME` first, and `stern` puts it last. Whatever is private says PRIVATE."""
    reply = json.dumps({"order": {"action": "grow", "say": SPEECH}, "note": "PRIVATE note"})
    answer = completion(reply, model="/PRIVATE/models/small.gguf", reasoning_content="PRIVATE thought")
    with Server(lambda request: answer) as server:
        settings = {"instructions": "PRIVATE", "extra": {"path": "/PRIVATE"}}
        priced = model(server.url, NAME, price={"input": 1.0, "output": 2.0}, **settings)
        agents = (priced, model(server.url, "未定価"), "hermit")
        run(bot_spec(*agents, rounds=1, composite={"win_share": 2}), out)

    def scores(sign, **fields):
        worth = {NAME: 3, "hermit": 2}
        return lambda item: [{"score": sign * worth.get(item.subjects[0].agent, 1)} | fields]

    private = {"raw": "PRIVATE raw", "reasoning": "PRIVATE reasoning", "prompt": "PRIVATE prompt"}
    add_judge(out, JUDGE, scores(1, rationale=RATIONALE + "\u202e", **private), mode="score")
    add_judge(out, "stern", scores(-1, **private), mode="score")
    return out


def faulty_run(out, name=NAME, deals=2, speech=SPEECH, rationale=RATIONALE, **spec):
    """Dark Forest, in which `name` breaks a rule in each match, and `mute` never gives an order that can be read.

    `JUDGE` and `stern` disagree on every pair. `fickle` flips on those of the first deal, and fails on the others.
    """

    def reply(request):
        prompt = json.dumps(request.body["messages"])
        if request.body["model"] == "mute":
            return "Hm."
        return json.dumps(
            {"order": {"action": "grow" if "not accepted: " in prompt else "fly", "say": speech}}
        )

    with Server(reply) as server:
        agents = model(server.url, name), model(server.url, "mute", model="openai:mute"), "trader"
        run(bot_spec(*agents, deals=deals, rounds=2, **spec), out)

    def reasons(item):
        subject = item.subjects[0]
        events = enumerate(subject.events())
        orders = [subject.cite(i) for i, event in events if event.kind == "order"]
        return {"rationale": rationale, "cites": orders[:6]}

    def fickle(item):
        return both("failed", "unparsed") if item.deal else both(0, 1, **reasons(item))

    add_judge(out, JUDGE, lambda item: both(0, **reasons(item)), kind="imported")
    add_judge(out, "stern", lambda item: both(1, **reasons(item)), kind="imported")
    add_judge(out, "fickle", fickle, kind="imported")
    return out


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("DARKFOREST_REQUIRE_SHARED") else pytest.skip)(
            "needs chromium on PATH"
        )
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=[f"--disable-{q}" for q in QUIET])
        yield launched
        launched.close()


@contextmanager
def opened(browser, file, **context):
    """Fails if the page says anything on the console, or asks for anything but itself."""
    page, seen = browser.new_page(offline=True, **context), []
    page.on("console", lambda message: seen.append(message.text))
    page.on("pageerror", lambda error: seen.append(str(error)))
    page.on("request", lambda request: seen.append(request.url))
    page.goto(file.as_uri())
    yield page
    page.close()
    assert seen == [file.as_uri()], seen


class Page(HTMLParser):
    """`text` holds the words of each section by its id, and all before the first under "head".

    `rows` holds the rows of each section's tables, as lists of cells.
    """

    def __init__(self, file):
        super().__init__()
        self.source, self.tags, self.text, self._section = file.read_text(encoding="utf-8"), [], {}, "head"
        self.rows, self._cell = {}, None
        self.feed(self.source)
        self.text = {section: " ".join(words.split()) for section, words in self.text.items()}

    def handle_starttag(self, tag, attrs):
        if tag == "template":
            self._section = "player"  # which comes last, and has a tree of its own
        if self._section == "player":
            return
        self.tags.append((tag, dict(attrs)))
        if "data-match" in dict(attrs):
            self._section = "embedded"
        elif tag == "section":
            self._section = dict(attrs)["id"]
        elif tag == "tr":
            self.rows.setdefault(self._section, []).append([])
        elif tag in ("th", "td"):
            self._cell = ""

    def handle_endtag(self, tag):
        if tag in ("th", "td") and self._cell is not None:
            self.rows[self._section][-1].append(self._cell)
            self._cell = None

    def handle_data(self, data):
        if self._cell is not None:
            self._cell += data
        self.text[self._section] = f"{self.text.get(self._section, '')} {data}"

    def stray_scripts(self):
        """Those before the player's own, other than the data of an embedded match."""
        return [attrs for tag, attrs in self.tags if tag == "script" and "data-match" not in attrs]

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]

    def counts(self):
        """The words of each count that opens a list, and that list's id."""
        found = re.findall(r'<a class="count" href="#([^"]*)"[^>]*>(.*?)</a>', self.source)
        return [(re.sub("<.*?>", "", words), target) for target, words in found]

    def lists(self):
        """By id: how many cases a list says that it has, how many it shows, and its source."""
        parts = re.split(r'<div class="list[^"]*" id="([^"]*)" data-cases="([0-9]+)">', self.source)[1:]
        sources = [part.partition("</section>")[0] for part in parts[2::3]]
        return {
            name: (int(total), source.count('<div class="case">'), source)
            for name, total, source in zip(parts[::3], parts[1::3], sources, strict=True)
        }

    def dead_links(self):
        """Those that name neither an element nor a match that the page holds."""
        known = {*self.values("id"), *self.values("data-match")}
        targets = (re.sub(r"^((?:r[0-9]+)?m[0-9]+)e[0-9]+$", r"\1", href[1:]) for href in self.values("href"))
        return sorted(set(targets) - known)


def page_of(runs, folder, **options):
    write_html(runs, folder / "page.html", **options)
    return Page(folder / "page.html")
