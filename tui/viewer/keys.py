"""The keys of the match screen. A key's tooltip is its line in the help."""

from textual.binding import Binding, BindingType


def _hidden(keys: str, action: str, what: str) -> Binding:
    return Binding(keys, action, what, show=False)


SEAT_KEYS: list[BindingType] = [
    Binding("p", "perspective(1)", "Seat", tooltip="Next perspective"),
    _hidden("P", "perspective(-1)", "Previous perspective"),
    _hidden("r", "referee", "The referee's perspective"),
    *(_hidden(str(seat), f"seat({seat})", "That seat's perspective") for seat in range(10)),
]

MATCH_KEYS: list[BindingType] = [
    Binding("escape", "dismiss", "Back", tooltip="Back to the list"),
    Binding("right,l,down,j", "step(1)", "Step", tooltip="Next event"),
    _hidden("left,h,up,k", "step(-1)", "Previous event"),
    _hidden("right_square_bracket,L,shift+right", "round(1)", "Next round, night or day"),
    _hidden("left_square_bracket,H,shift+left", "round(-1)", "Previous round"),
    Binding("space", "play", "Play", key_display="␣", tooltip="Play or pause"),
    _hidden("plus", "pace(0.5)", "Play faster"),
    _hidden("minus", "pace(2)", "Play slower"),
    *SEAT_KEYS,
    Binding("v", "split", "Split", tooltip="What it knew, beside what was true"),
    Binding("C", "conversation", "Talk", tooltip="The conversation alone"),
    Binding("enter", "detail", "Detail", tooltip="The decision's prompt and reply, or the whole event"),
    Binding("o", "opinions", "Judges", tooltip="Judges' opinions, and verification"),
    _hidden("w", "overlaps", "The words that the answer shares with the novelty crowd"),
    _hidden("home,g", "step(-1_000_000_000)", "Start"),
    _hidden("end,G", "step(1_000_000_000)", "End"),
    _hidden("colon", "jump", "Go to an event, round or decision"),
    _hidden("slash", "search", "Search the events"),
    _hidden("s", "seek('strike')", "Next strike or kill (x on the timeline)"),
    _hidden("t", "seek('trade')", "Next trade ($)"),
    _hidden("b", "seek('false claim')", "Next false claim (✗)"),
    _hidden("m", "seek('landmark')", "Next landmark of any kind, such as a bet (•)"),
    _hidden("exclamation_mark", "seek('violation')", "Next violation (!)"),
    _hidden("f", "seek('failure')", "Next failure of any kind (!)"),
    _hidden("c", "seek('cited event')", "Next event that a judge cited (*)"),
    _hidden("d", "seek('decision')", "Next decision"),
    _hidden("n", "again(1)", "The next of those again"),
    _hidden("N", "again(-1)", "The previous one"),
    _hidden("z", "zoom", "Give the picture the whole screen"),
    _hidden("pagedown,ctrl+d", "slide(1)", "Scroll the picture down"),
    _hidden("pageup,ctrl+u", "slide(-1)", "Scroll the picture up"),
]
