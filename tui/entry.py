"""Order entry, built from a request's legal orders. Only an order that they accept ever leaves it."""

import json
import re
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, ItemGrid, Vertical
from textual.message import Message
from textual.widgets import Input, Label, Static, TextArea

from ..engine import Action, Actions, Answer, Choice, Illegal, Text, View
from ..engine.match import NOTE_LIMIT
from .fields import AttachmentRow, Field, Line, Picker, field_for
from .look import plain


class OrderForm(Vertical):
    """For one decision. Enter goes to the next field that needs a look, and after the last one sends.

    What is optional lies off that path, so leaving it out takes no key.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "Field", key_display="↑↓", tooltip="Next or previous field"),
        Binding("up,k", "app.focus_previous", show=False),
        Binding("j", "app.focus_next", show=False),
        # In free text Enter begins a new line, so there the footer has to name the key.
        Binding("ctrl+s", "send_text", "Send", tooltip="Send the text"),
        Binding("ctrl+s", "send", "Send", show=False, tooltip="Send the order as it stands"),
    ]

    class Sent(Message):
        def __init__(self, answer: Answer) -> None:
            super().__init__()
            self.answer = answer

    def __init__(self, view: View, rulebook: str) -> None:
        super().__init__()
        legal = self._legal = view.request.legal
        self._note, self._rulebook = view.note, rulebook
        self._actions = legal.open() if isinstance(legal, Actions) else []
        self._speech = legal.speech if isinstance(legal, Actions) else None
        attachments = legal.open_attachments() if isinstance(legal, Actions) else []
        self._attachments = [AttachmentRow(each) for each in attachments]
        self._fields: dict[str, Field] = {}
        self._warned = False  # that the order is empty
        self._main: Field | TextArea | None
        if len(self._actions) == 1:
            self._main, self._fields = None, _fields_of(self._actions[0])
        elif isinstance(legal, Actions):
            self._main = Field("order", Picker([(each.name, each.name) for each in self._actions]))
        elif isinstance(legal, Choice):
            self._main = Field("order", Picker([(str(each), each) for each in legal.values]))
        elif isinstance(legal, Text):
            self._main = TextArea(compact=True, placeholder="Your answer. Ctrl+S sends it.")
        else:
            self._main = Field("order", Line(placeholder="JSON", compact=True), _json)

    @property
    def _is_all_optional(self) -> bool:
        return self._main is None and not self._fields

    def compose(self) -> ComposeResult:
        if self._main is not None:
            yield self._main
        if not self._is_all_optional:
            yield ItemGrid(*self._fields.values(), id="fields", min_column_width=18)
        elif self._speech:
            # The words are then the order itself, so they come first and get a whole row.
            yield Horizontal(*self._speech_controls(), classes="extras")
        yield from self._attachments
        with Horizontal(classes="extras"):
            yield from () if self._is_all_optional else self._speech_controls()
            yield Label("note")
            yield Line(self._note, "private", max_length=NOTE_LIMIT, compact=True, id="note")
        yield Static(id="hint", markup=False)

    def _speech_controls(self) -> ComposeResult:
        if speech := self._speech:
            yield Label("say")
            yield Line(placeholder="optional", max_length=speech.limit, compact=True, id="say")
            if speech.listeners:
                yield Label("to")
                yield Picker([("all", None), *((str(s), s) for s in speech.listeners)], 0, id="to")

    def on_mount(self) -> None:
        self.border_title = plain(
            f"Your order: {self._actions[0].name}" if self._main is None else "Your order"
        )
        below = [row.key for row in self._attachments]
        below += ["speech"] if self._speech and not self._is_all_optional else []
        if below:
            self.border_subtitle = plain(f"The last Enter sends. To add {' or '.join(below)}, go ↓ instead")
        self._hint()
        self.query("Picker, Input, TextArea").first().focus()

    def _action(self) -> Action | None:
        if self._main is None:
            return self._actions[0]
        picker = self._main.control if isinstance(self._main, Field) else None
        chosen = picker.index if isinstance(picker, Picker) and self._actions else None
        return None if chosen is None else self._actions[chosen]

    @on(Picker.Changed)
    async def _picked(self, event: Picker.Changed) -> None:
        if (
            isinstance(self._main, Field)
            and event.picker is self._main.control
            and (action := self._action())
        ):
            self._fields = _fields_of(action)
            grid = self.query_one("#fields")
            await grid.remove_children()
            await grid.mount_all(self._fields.values())
        self._hint()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if not self.query_one("#hint").has_class("-problem"):
            self._hint()

    @on(Input.Changed)
    def _typed(self) -> None:
        self._hint()

    def _hint(self, problem: str = "") -> None:
        if row := next((row for row in self._attachments if row.has_focus_within), None):
            hint = _rule_for(row.key, self._rulebook)
        elif action := self._action():
            hint = _rule_for(action.name, self._rulebook)
        elif isinstance(self._legal, Actions | Choice):
            hint = "Choose with ← → or by typing, then press Enter."
        else:
            hint = self._legal.words()
        shown = self.query_one("#hint", Static).set_class(bool(problem), "-problem")
        shown.update(plain(f"! {problem}", "bold red") if problem else plain(hint, "dim"))

    @on(Input.Submitted)
    @on(Picker.Submitted)
    def _entered(self, event: Input.Submitted | Picker.Submitted) -> None:
        for steps in self._paths():
            here = next((n for n, step in enumerate(steps[:-1]) if step.control is event.control), None)
            if here is not None:
                if self._is_filled(steps[here]):
                    steps[here + 1].control.focus()
                return
        # With no choice to make first, an Enter meant for the last decision would cost a turn to speak.
        is_empty = not (self._said() or any(row.steps() for row in self._attachments))
        if self._is_all_optional and is_empty and not self._warned:
            self._warned = True
            self._hint("you have entered nothing; press Enter again to send the order like that")
        else:
            self.action_send()

    def _paths(self) -> list[list[Field]]:
        """The fields that must be filled: those of the order, and of each attachment that is not left out."""
        main = [self._main] if isinstance(self._main, Field) else []
        return [[*main, *self._fields.values()], *(row.steps() for row in self._attachments)]

    def _is_filled(self, step: Field) -> bool:
        try:
            step.read()
        except Illegal as illegal:
            self._hint(str(illegal))
            step.control.focus()
            return False
        self._hint()
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "send_text" or isinstance(self._legal, Text)

    def action_send_text(self) -> None:
        self.action_send()

    def action_send(self) -> None:
        if self.disabled or not all(self._is_filled(step) for steps in self._paths() for step in steps):
            return
        order = self._order()
        try:
            self._legal.check(self._legal.record(order))
        except Illegal as illegal:
            self._hint(str(illegal))
            return
        note = self.query_one("#note", Input).value
        self.disabled = True
        self.post_message(self.Sent(Answer(order, None if note == self._note else note)))

    def _order(self) -> Any:
        if action := self._action():
            order = {"action": action.name} | {name: field.read() for name, field in self._fields.items()}
            return order | {row.key: row.read() for row in self._attachments if row.steps()} | self._said()
        return self._main.text if isinstance(self._main, TextArea) else self._paths()[0][0].read()

    def _said(self) -> dict[str, Any]:
        said = "".join(box.value for box in self.query("#say").results(Input))
        to = next((picker.value for picker in self.query("#to").results(Picker)), None)
        if not said.strip():
            return {}
        return {"say": said} if to is None else {"say": said, "to": to}


def _fields_of(action: Action) -> dict[str, Field]:
    return {name: field_for(name, kind) for name, kind in action.fields.items()}


def _rule_for(name: str, rulebook: str) -> str:
    """The item of a list that begins with `name`, or else the first sentence in which it is code or bold."""
    word = re.escape(name)
    found = re.search(rf"^- (`{word}`.*)", rulebook, re.MULTILINE) or re.search(
        rf"([^.\n]*(?:`{word}`|\*\*{word}\*\*)[^.\n]*\.?)", rulebook
    )
    return re.sub(r"[`*]", "", found[1]).lstrip("- ") if found else ""


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Illegal('that is not JSON; text needs "quotes"') from None
