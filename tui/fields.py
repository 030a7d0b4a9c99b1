"""The controls of an order: a row of choices, a labelled field for each kind of value, and an attachment."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Label

from ..engine import Attachment, Flag, Illegal, Integer, OneOf
from ..engine.fields import Field as Kind
from .look import plain


class Picker(Widget, can_focus=True):
    """One of a few values. Unless one is the default, none starts chosen: a stray Enter orders nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "Choose", key_display="←→", tooltip="Choose; or type the first letters"),
        Binding("left", "step(-1)", show=False),
        Binding("enter", "submit", "Next/send", tooltip="Go to the next field; after the last, send"),
    ]

    class Changed(Message):
        def __init__(self, picker: "Picker") -> None:
            super().__init__()
            self.picker = picker

    class Submitted(Message):
        def __init__(self, picker: "Picker") -> None:
            super().__init__()
            self.picker = picker

        @property
        def control(self) -> "Picker":
            return self.picker

    def __init__(self, choices: Sequence[tuple[str, Any]], index: int | None = None, id: str | None = None):
        super().__init__(id=id)
        self._choices, self._typed = choices, ""
        self.index = 0 if len(choices) == 1 else index

    @property
    def value(self) -> Any:
        return None if self.index is None else self._choices[self.index][1]

    def on_mount(self) -> None:
        if self.index is not None:
            self.post_message(self.Changed(self))

    def render(self) -> Text:
        """Brackets show the choice without colour."""
        text = Text()
        for index, (label, _) in enumerate(self._choices):
            chosen = index == self.index
            chip = plain(f"[{label}]" if chosen else f" {label} ", "bold reverse" if chosen else "")
            chip.stylize(Style(meta={"choice": index}))
            text.append(chip)
        return text

    def _choose(self, index: int) -> None:
        if index != self.index:
            self.index = index
            self.refresh(layout=True)
            self.post_message(self.Changed(self))

    def action_step(self, by: int) -> None:
        self._typed = ""
        self._choose((min(by, 0) if self.index is None else self.index + by) % len(self._choices))

    def action_submit(self) -> None:
        self.post_message(self.Submitted(self))

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("choice")) is not None:
            self._choose(index)

    def on_key(self, event: events.Key) -> None:
        """Typing more narrows the choice; the same letter again goes on to the next that starts with it."""
        if not (event.is_printable and event.character):
            return
        key, here = event.character.lower(), self.index or 0
        after = here + (self.index is not None and bool(self._typed))
        for typed, start in ((self._typed + key, here), (key, after)):
            if (found := self._find(typed, start)) is not None:
                self._typed = typed
                self._choose(found)
                event.stop()
                event.prevent_default()
                return

    def on_paste(self, event: events.Paste) -> None:
        """A choice or its first letters. Other text chooses nothing, though some of its letters might."""
        event.stop()
        if (pasted := event.text.strip().lower()) and (found := self._find(pasted, 0)) is not None:
            self._typed = pasted
            self._choose(found)

    def _find(self, typed: str, start: int) -> int | None:
        """The choice that is `typed`, or else the first from `start` on that begins so."""
        labels = [label.lower() for label, _ in self._choices]
        turn = (*range(start, len(labels)), *range(start))
        found = [n for n in turn if labels[n] == typed] or [n for n in turn if labels[n].startswith(typed)]
        return found[0] if found else None


class Line(Input):
    """A text field that keeps as much of a paste as it would of the same text typed."""

    def on_paste(self, event: events.Paste) -> None:
        """Input's own handler follows. It would keep only the first line, and nothing of a text too long."""
        event.text = " ".join(line for line in event.text.splitlines() if line)
        if self.max_length:
            event.text = event.text[: self.max_length - len(self.value) + len(self.selected_text)]


class Field(Horizontal):
    def __init__(self, label: str, control: Picker | Input, parse: Callable[[str], Any] = str) -> None:
        super().__init__()
        self.control, self._label, self._parse = control, label, parse

    def compose(self) -> ComposeResult:
        yield Label(plain(self._label))
        yield self.control

    @property
    def is_blank(self) -> bool:
        value = self.control.value
        return not value.strip() if isinstance(self.control, Input) else value is None

    @property
    def cells(self) -> int:
        """Its width on one line."""
        control = self.control
        room = control.render().cell_len if isinstance(control, Picker) else len(control.placeholder) + 2
        return max(3, plain(self._label).cell_len) + 1 + room

    def read(self) -> Any:
        """Raises Illegal, with what to do about it."""
        if isinstance(self.control, Input):
            return self._parse(self.control.value)
        if self.control.index is None:
            raise Illegal(f"{self._label}: choose one first, with ← → or by typing")
        return self.control.value


class AttachmentRow(Horizontal):
    """An optional part of an order. It is left out, and its other fields are hidden, while its first is blank."""

    def __init__(self, attachment: Attachment) -> None:
        super().__init__()
        self.key, holds = attachment.name, attachment.holds
        self._is_object = isinstance(holds, Mapping)
        kinds = dict(holds) if isinstance(holds, Mapping) else {"": holds}
        # An object without fields still needs a control that adds it.
        first, kind = next(iter(kinds.items()), ("", OneOf(("yes",))))
        self._first = field_for(f"{self.key} {first}".strip(), kind, optional=True)
        self._fields = {
            name: self._first if name == first else field_for(name, kinds[name]) for name in kinds
        }
        self._others = list(self._fields.values())[1:]

    def compose(self) -> ComposeResult:
        yield self._first
        yield Horizontal(*self._others, classes="others")

    def on_resize(self) -> None:
        """The fields share one line. If they are too wide for it, all but the first go to a second."""
        fields = [self._first, *self._others]
        stacked = sum(field.cells for field in fields) > self.size.width
        self.set_class(stacked, "-stacked")
        for field in fields:
            field.styles.width = "1fr" if stacked else field.cells

    @on(Picker.Changed)
    @on(Input.Changed)
    def _changed(self) -> None:
        self.set_class(bool(self._others and self.steps()), "-added")

    def steps(self) -> list[Field]:
        """Its fields, or none if it is left out."""
        return [] if self._first.is_blank else [self._first, *self._others]

    def read(self) -> Any:
        if self._is_object:
            return {name: field.read() for name, field in self._fields.items()}
        return self._first.read()


def field_for(name: str, kind: Kind, optional: bool = False) -> Field:
    """An `optional` field starts blank, whatever its default."""
    if isinstance(kind, OneOf | Flag):
        choices: list[tuple[str, Any]] = [("no", False), ("yes", True)]
        if isinstance(kind, OneOf):
            choices = [(str(value), value) for value in kind.values]
        if optional:
            return Field(name, Picker([("none", None), *choices], 0))
        default = next((n for n, (_, value) in enumerate(choices) if value == kind.default), None)
        return Field(name, Picker(choices, default))

    def parse(text: str) -> Any:
        readings: list[Any] = [text] if text.strip() or kind.default is None else [kind.default]
        with suppress(ValueError, RecursionError):
            readings.insert(0, int(text) if isinstance(kind, Integer) else json.loads(text))
        for reading in readings:
            if kind.allows(reading):
                return reading
        raise Illegal(f"{name} must be {kind.words()}")

    hint = f"{kind.low} to {kind.high}" if isinstance(kind, Integer) else kind.words()
    hint += ", or blank for none" * optional
    return Field(name, Line(placeholder=plain(hint).plain, compact=True), parse)
