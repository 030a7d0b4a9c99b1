"""A match's speech alone, as one viewpoint heard it."""

from bisect import bisect_right
from collections.abc import Callable
from typing import ClassVar

from rich.console import Group
from rich.padding import Padding
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, OptionList, Static
from textual.widgets.option_list import Option

from ...engine.wording import count
from ...games import quote
from ...reports.browsing.conversation import Remark, conversation
from ...reports.browsing.story import Story, Viewpoint
from ...reports.knowledge.rounds import round_name
from ..look import line, plain
from ..pictures.scene import FALSE
from .keys import SEAT_KEYS
from .parts import Page
from .stage import Perspectives, named

_LONGEST = 900  # characters: the list scrolls by whole messages, so each has to fit the smallest screen
_MARGIN = 7  # cells before a speaker's name


class Remarks(OptionList):
    """It marks the selected message with an arrow, so that the selection shows without colour."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Event", tooltip="Go to this message among the events"),
        Binding("down,j", "cursor_down", "Next", tooltip="Next message"),
        Binding("up,k", "cursor_up", "Previous message", show=False),
        Binding("home,g", "first", "First message", show=False),
        Binding("end,G", "last", "Last message", show=False),
    ]

    # An OptionList goes round from its end to its start, where a reader would lose the place.
    def action_cursor_down(self) -> None:
        if self.highlighted != self.option_count - 1:
            super().action_cursor_down()

    def action_cursor_up(self) -> None:
        if self.highlighted != 0:
            super().action_cursor_up()


class ConversationScreen(Page):
    AUTO_FOCUS = "Remarks"
    HELP = (
        "All that this perspective heard in the whole match, with the claims that came with it. Only the "
        "referee knows which claims are false, and free speech is never checked."
    )
    DEFAULT_CSS = """
    ConversationScreen Perspectives { height: 1; padding: 0 1; }
    ConversationScreen Remarks, ConversationScreen Remarks:focus {
        height: 1fr;
        max-height: 100%;
        padding: 0;
        background: $background;
        background-tint: $background 0%;
        border: round $foreground 30%;
        border-title-color: $foreground;
        border-title-style: bold;
        border-subtitle-color: $error;
        scrollbar-size-vertical: 1;
    }
    ConversationScreen Remarks:focus > .option-list--option-highlighted {
        color: $foreground;
        background: $primary 20%;
        text-style: none;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,C", "dismiss", "Back", tooltip="Back to the match, where you left it"),
        *SEAT_KEYS,
        Binding("b", "false_claim(1)", "False claim", tooltip=f"Next false claim ({FALSE})"),
        Binding("B", "false_claim(-1)", "Previous false claim", show=False),
    ]

    def __init__(
        self, story: Story, viewpoint: Viewpoint, cursor: int, go_to: Callable[[Viewpoint, int], None]
    ) -> None:
        super().__init__()
        self.story, self.telling = story, story.told(viewpoint)
        self._cursor, self._go_to = cursor, go_to
        self._remarks: list[Remark] = []
        self._list = Remarks(markup=False)
        self._marked: int | None = None

    def compose(self) -> ComposeResult:
        yield Static(classes="title")
        yield Perspectives(self.story.viewpoints)
        yield self._list
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.look_from(self.telling.viewpoint)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "false_claim":
            return any(remark.is_false for remark in self._remarks)
        return action != "seat" or parameters[0] in self.story.viewpoints

    def look_from(self, viewpoint: Viewpoint) -> None:
        telling = self.telling = self.story.told(viewpoint)
        remarks = self._remarks = conversation(self.story, telling)
        subject = f"Match {telling.header.match}" if telling.referee else f"{named(viewpoint)}'s perspective"
        self.query_one(".title", Static).update(plain(f"{subject} · {telling.header.game}"))
        self.query_one(Perspectives).show(viewpoint, count(len(remarks), "message"))
        false = sum(claim.is_false for remark in remarks for claim in remark.claims)
        self._list.border_title = plain("Conversation" if telling.referee else "What it heard")
        self._list.border_subtitle = f"{FALSE} {count(false, 'false claim')}" if false else ""
        self._marked = None
        self._list.clear_options()
        if remarks:
            self._list.add_options([self._entry(remark, False) for remark in remarks])
            heard = bisect_right(remarks, self._cursor, key=lambda remark: remark.cursor)
            self._list.highlighted = max(0, heard - 1)
            self.call_after_refresh(self._list.scroll_to_highlight)
        else:
            self._list.add_option(Option(plain(" Nothing was said in this perspective."), disabled=True))
        self.refresh_bindings()

    def _entry(self, remark: Remark, is_selected: bool) -> Group:
        heading = Text("▶" if is_selected else " ", no_wrap=True, overflow="ellipsis")
        heading.append(line(str(remark.number), _MARGIN - 2, "dim", right=True)).append(" ")
        heading.append(plain(remark.speaker.replace("\n", " "), "bold"))
        heading.append(plain(f" → {remark.audience}", "magenta" if remark.is_private else "cyan"))
        if self.telling.referee:
            when = round_name(self.story.header.game, self.story.round_of(remark.cursor))
            heading.append(f" · {when}", "dim")
        # Speech is quoted and on one line, so that no part of it can pass for a speaker or a verdict.
        said = quote(remark.text[:_LONGEST]) if remark.text else remark.deed[:_LONGEST]
        body = [plain(said, "" if remark.text else "italic")]
        if len(remark.text or remark.deed) > _LONGEST:
            body.append(plain("… Enter goes to the event, and Enter there shows all of it", "dim"))
        for words, is_false in remark.claims:
            body.append(plain(f"{FALSE} {words}", "bold red") if is_false else plain(words, "dim"))
        return Group(heading, Padding(Group(*body), (0, 1, 0, _MARGIN + 2)))

    def on_option_list_option_highlighted(self) -> None:
        before, self._marked = self._marked, self._list.highlighted
        for index in (before, self._marked):
            if index is not None and index < len(self._remarks):
                entry = self._entry(self._remarks[index], index == self._marked)
                self._list.replace_option_prompt_at_index(index, entry)
        # The first selection of a perspective is ours, and must not move the reader's place in the others.
        if before is not None and self._marked is not None:
            self._cursor = self._remarks[self._marked].cursor

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._go_to(self.telling.viewpoint, self._remarks[event.option_index].cursor)
        self.dismiss()

    def on_perspectives_chosen(self, event: Perspectives.Chosen) -> None:
        self.look_from(event.viewpoint)

    def action_perspective(self, by: int) -> None:
        choices = self.story.viewpoints
        self.look_from(choices[(choices.index(self.telling.viewpoint) + by) % len(choices)])

    def action_referee(self) -> None:
        self.look_from("referee")

    def action_seat(self, seat: int) -> None:
        self.look_from(seat)

    def action_false_claim(self, by: int) -> None:
        beyond = range((self._list.highlighted or 0) + by, len(self._remarks) if by > 0 else -1, by)
        if (found := next((index for index in beyond if self._remarks[index].is_false), None)) is None:
            self.say(f"No {'later' if by > 0 else 'earlier'} false claim.")
        else:
            self._list.highlighted = found
