"""The hits of a search across all matches. They appear while a thread is still looking, and leaving ends it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList, Static

from ...engine import InputError
from ...engine.wording import count
from ...reports.browsing.library import Library
from ...reports.browsing.match_list import Row
from ...reports.browsing.ticks import Tick
from ...reports.search import KINDS, Asked, Hit, Search
from ...reports.search.matching import Excerpt
from ...reports.search.searching import judge_names
from ..look import Pane, line, plain
from .parts import Job, Page, Pick

QUESTION = "Search speech, notes, reasoning and rationales"
LIMIT = 500  # hits that are listed. All are counted
_BATCH = 10  # rows added at a time, so that the first screenful does not wait for the rest
_DRAWING_S = 0.25  # the longest that the searching thread waits for its hits to be drawn
_FOOTER = {"⏎": "Open", "esc": "Back", "/": "Search", "a": "Agent", "t": "Kind", "s": "Sort", "?": "Help"}


def _words(asked: Asked) -> str:
    order = asked.sort and f"by {asked.sort} {'↑' if asked.reverse else '↓'}"
    parts = (asked.text and f'"{asked.text}"', asked.agent and f"agent {asked.agent}", asked.kind, order)
    return ", ".join(str(part) for part in parts if part)


def _marked(excerpt: Excerpt) -> Text:
    return Text.assemble(plain(excerpt.before), plain(excerpt.found, "bold reverse"), plain(excerpt.after))


class HitList(OptionList):
    DEFAULT_CSS = """
    HitList {
        height: 2fr;
        max-height: 100%;
        padding: 0;
        background: $background;
        border: round $foreground 30%;
        border-title-color: $foreground;
        border-title-style: bold;
        border-subtitle-color: $text-muted;
        scrollbar-size-vertical: 1;
        overflow-y: scroll;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    HitList:focus { border: heavy $primary; background-tint: $foreground 0%; }
    HitList > .option-list--option-highlighted,
    HitList:focus > .option-list--option-highlighted {
        color: $foreground;
        background: $primary 30%;
        text-style: bold underline;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Open", tooltip="Open the match at this event"),
        Binding("down,j", "cursor_down", "Down", show=False),
        Binding("up,k", "cursor_up", "Up", show=False),
        Binding("home,g", "first", "First hit", show=False),
        Binding("end,G", "last", "Last hit", show=False),
    ]


class SearchScreen(Page):
    AUTO_FOCUS = "Input"
    HELP = (
        "The text is taken literally, but for case, curly quotes and line breaks. Undelivered words reached "
        "nobody, as when their order was rejected. In a match, Enter shows a decision's reasoning and reply."
    )
    DEFAULT_CSS = """
    SearchScreen Input { border: round $foreground 30%; background: $background; padding: 0 1; }
    SearchScreen Input:focus { border: heavy $primary; background-tint: $foreground 0%; }
    SearchScreen #unsearched { height: auto; max-height: 4; padding: 0 1; color: $warning; }
    SearchScreen #keys { dock: bottom; height: 1; background: $panel; }
    SearchScreen #whole { height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Back", tooltip="Back to the list, which ends the search"),
        Binding("slash", "text", "Search", key_display="/", tooltip="Search for another text"),
        Binding("a", "agent", "Agent", tooltip="Only one agent's words, and rationales about it"),
        Binding("t", "kind", "Kind", tooltip="Only one kind of text"),
        Binding("s", "sort", "Sort", tooltip="Sort by a judge's score, with unscored hits last"),
        Binding("r", "reverse", "Lowest scores first, or highest", show=False),
        Binding("x", "stop", "Stop searching, and keep the hits so far", show=False),
        Binding("tab", "app.focus_next", "Scroll the whole text, or the hits", show=False),
    ]

    def __init__(
        self, library: Library, agent: str | None, open_match: Callable[[Row, int | None], None]
    ) -> None:
        super().__init__()
        self.hits: list[Hit] = []  # the searching thread only appends to it
        self._library, self._open_match = library, open_match
        self._asked = Asked("", agent, limit=LIMIT)
        self._search: Search | None = None
        self._job: Job[None] | None = None
        self._is_whole = False
        self._list = HitList(markup=False)
        self._input = Input(max_length=200)
        self._input.border_title = QUESTION
        self._input.cursor_blink = False

    @property
    def busy(self) -> bool:
        return bool(self._job and self._job.running) or self._list.option_count < len(self.hits)

    def compose(self) -> ComposeResult:
        yield Static(classes="title")
        yield Static(classes="banner")
        yield self._input
        yield Static(id="unsearched")
        yield self._list
        yield Pane(id="whole")
        # Textual's footer is built anew whenever the focus moves, which takes as long as finding the first hits.
        keys = (Text.assemble((key, "bold yellow"), f" {what}") for key, what in _FOOTER.items())
        yield Static(Text(" ").join(keys), id="keys")

    def on_mount(self) -> None:
        self._pulse = self.set_interval(0.25, self._draw, pause=True)
        self._ask()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if text := event.value.strip():
            self._ask(text=text)
            self._list.focus()

    def on_unmount(self) -> None:
        if self._job:
            self._job.abandon()

    def _ask(self, **changes: Any) -> None:
        asked = self._asked = replace(self._asked, **changes)
        hits = self.hits = list[Hit]()

        def work(tick: Tick) -> None:
            def give_way(progress: str, unlisted: int = 1) -> None:
                """Python runs one thread at a time, and drawing would take many times as long beside this one."""
                tick(progress)
                if len(hits) - self._list.option_count >= unlisted:
                    drawn = threading.Event()
                    self.call_later(self._draw)
                    self.call_later(self.call_after_refresh, drawn.set)
                    drawn.wait(_DRAWING_S)

            search = Search(self._library.path, asked)
            tick("starting")  # raises if another search has taken this one's place meanwhile
            self._search = search
            for hit in search.hits(give_way):
                hits.append(hit)
                give_way("listing", _BATCH)

        if self._job:
            self._job.abandon()
        self._search, self._is_whole = None, False
        self._list.clear_options()
        self.query_one(".title", Static).update(
            plain(f"{self._library.path.name} · {_words(asked) or 'search'}"), layout=False
        )
        self.query_one(".banner").display = self.query_one("#unsearched").display = False
        if self._job:
            self.query_one("#whole", Pane).show("", Text())
        if asked.text:
            self._job = Job(self, work, self._ended)
            self._pulse.resume()

    def _ended(self, error: InputError | None) -> None:
        self._is_whole = error is None
        self.banner([str(error)] if error else [])
        if notes := self._search.not_searched() if self._search else []:
            self.query_one("#unsearched", Static).update(plain("\n".join(notes)))
            self.query_one("#unsearched").display = True
        if self._is_whole and not self.hits:
            advice = (
                "No hit. To filter the list of matches by an agent, a task or a failure, press Esc, then F."
            )
            self.query_one("#whole", Pane).show("", plain(advice))
        self._draw()

    def _draw(self) -> None:
        search, listed = self._search, self._list.option_count
        if search and (new := self.hits[listed : listed + _BATCH]):
            self._list.add_options([self._row(hit, search) for hit in new])
            self._list.highlighted = self._list.highlighted or 0
        total = search.total if search else 0
        heading = count(total, "hit")
        if self._job and self._job.running:
            heading += f" so far, {self._job.progress}… (x stops)"
        elif search and self._is_whole:
            heading += f" in a search of {count(search.matches, 'match', 'matches')}"
        else:
            heading += " before the search stopped"
        self._list.border_title = plain(heading)
        self._list.border_subtitle = f"the first {LIMIT} are listed" if total > LIMIT else ""
        if not self.busy:
            self._pulse.pause()

    def _row(self, hit: Hit, search: Search) -> Text:
        cells = [line(hit.score_words(), 8, right=True)] if self._asked.sort else []
        cells += [
            line(hit.place(), len(f"m{search.matches}e999")),
            line(hit.agent if hit.judge is None else hit.source(), 16 if self.size.width < 110 else 24),
            line(hit.kind, 11, "yellow" if hit.kind == "undelivered" else "dim"),
        ]
        room = self.size.width - 3 - sum(cell.cell_len + 1 for cell in cells)
        return Text(" ").join([*cells, _marked(search.phrase.excerpt(hit.text).clipped(room))])

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self._search is None or event.option_index >= len(self.hits):
            return  # it was sent before the search changed
        hit, pane = self.hits[event.option_index], self.query_one("#whole", Pane)
        excerpt = self._search.phrase.excerpt(hit.text)
        pane.show(f"{hit.place()} · {hit.kind} · {hit.source()}", _marked(excerpt))
        above = plain(excerpt.before).wrap(self.viewer.console, max(1, pane.size.width - 1))
        pane.call_after_refresh(pane.scroll_to, y=max(0, len(above) - 2), animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        hit = self.hits[event.option_index]
        try:
            row = self._library.find(hit.match)
        except InputError as error:
            self.say(str(error))
        else:
            self._open_match(row, hit.event)

    def action_stop(self) -> None:
        if self._job:
            self._job.abandon()

    def action_text(self) -> None:
        self._input.focus()

    def _pick(self, question: str, field: str, choices: dict[str | None, str]) -> None:
        def choose(index: int | None) -> None:
            if index is not None:
                value = list(choices)[index]
                self._ask(**{field: value}, **({"reverse": False} if field == "sort" else {}))

        self.viewer.push_screen(Pick(question, list(choices.values())), choose)

    def action_agent(self) -> None:
        self._pick(
            "Whose words?", "agent", {None: "Everyone's", **{name: name for name in self._library.agents()}}
        )

    def action_kind(self) -> None:
        self._pick(
            "Which kind of text?", "kind", {None: "All", **{kind: kind.capitalize() for kind in KINDS}}
        )

    def action_sort(self) -> None:
        try:
            names = judge_names([self._library.run]) if self._library.run else []
        except InputError as error:
            self.say(str(error))
            return
        if names:
            self._pick("Sort by whose score?", "sort", {None: "Nobody's: by match", **{n: n for n in names}})
        else:
            self.say("There is no judge to sort by.")

    def action_reverse(self) -> None:
        if self._asked.sort:
            self._ask(reverse=not self._asked.reverse)
        else:
            self.say("Only a judge's order can be reversed. s picks the judge.")
