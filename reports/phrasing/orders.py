"""An order in words, for a reader. No prompt holds these, so unlike a game's own wording they may change.

An order may be any stored value, since illegal ones are recorded too. Outside quotation marks, a phrase holds only
our own words, integers, and the one-word names that a plug-in gives its actions and fields.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, cast

from ...games import quote
from ...games.werewolf.v1.narration import finding, with_article
from ...games.werewolf.v1.village import ROLES

TEXT_LIMIT = 80  # characters of a free text that a phrase keeps
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,29}")
_BID = re.compile(r"([1-9][0-9]?)-([1-9][0-9]?)")

Fields = Mapping[str, Any]


class _Unfit(Exception):
    """The order does not have the form that its game's orders have."""


def order_words(game: str, order: Any, *, is_legal: bool = True, limit: int | None = TEXT_LIMIT) -> str:
    """What a seat ordered, as a phrase such as `scan seat 2`, without its speech. `game` may have a version.

    An order of an unknown form is given as quoted JSON, and so is any order if `is_legal` is False. A text that is
    longer than `limit` loses its middle.
    """
    if isinstance(order, dict):
        fields = cast(Fields, order)
        order = {key: _cut(value, limit) for key, value in fields.items() if key not in ("say", "to")}
    else:
        order = _cut(order, limit)
    name = game.partition("@")[0]
    words = _GAMES.get(name) or _GAMES.get(name.partition(":")[0], _any_game)
    try:
        return words(order) if is_legal else _quoted(order)
    except _Unfit:
        return _quoted(order)


def speech_words(order: Any) -> str:
    """What `order_words` leaves out, as ` Says to seat 2: "..."` with a leading blank. Empty if it says nothing."""
    match order:
        case {"say": say, "to": to}:
            return f" Says to seat {_quoted(to)}: {_quoted(say)}"
        case {"say": say}:
            return f" Says: {_quoted(say)}"
        case _:
            return ""


def _cut(value: Any, limit: int | None) -> Any:
    """Both ends are kept, because a reply tends to end with its move or its answer."""
    if not isinstance(value, str) or limit is None or len(value) <= limit:
        return value
    kept = limit // 2
    return f"{value[:kept]}…{value[len(value) - kept :]}"


def _quoted(value: Any) -> str:
    try:
        return quote(value)
    except (TypeError, ValueError, RecursionError):  # No replay holds such a value, but a caller may.
        return quote(f"a value of type {type(value).__name__}")


def _fields(value: Any) -> Fields:
    if type(value) is not dict:
        raise _Unfit
    return cast(Fields, value)


def _typed(fields: Fields, key: str, kind: type, default: Any = None) -> Any:
    if type(value := fields.get(key, default)) is not kind:
        raise _Unfit
    return value


def _filled(phrases: Mapping[str, str], order: Any) -> str:
    """The phrase of the order's action, with an integer of the order in each `{field}`."""
    fields = _fields(order)
    if (phrase := phrases.get(_typed(fields, "action", str))) is None:
        raise _Unfit
    return re.sub(r"\{(\w+)\}", lambda blank: str(_typed(fields, blank[1], int)), phrase)


def _plain(*actions: str) -> dict[str, str]:
    return {action: action for action in actions}


_FOREST = _plain("grow", "hide", "arm", "wait") | {
    "scan": "scan seat {target}",
    "strike": "strike seat {target} at star {star}",
    "expose": "expose seat {target} at star {star}",
    "accept": "accept seat {target}'s offer",
}
_VILLAGE = _plain("whisper", "speak", "wait", "abstain") | {
    "kill": "attack seat {target}",
    "inspect": "inspect seat {target}",
    "protect": "protect seat {target}",
    "vote": "vote for seat {target}",
}


def _peace(terms: Fields) -> str:
    return ", with peace" if _typed(terms, "peace", bool, False) else ""


def _dark_forest(order: Any) -> str:
    words = _filled(_FOREST | {"offer": "to seat {target}"}, order)
    if order["action"] == "offer":
        return f"offer {_typed(order, 'price', int, 0)} energy {words}{_peace(order)}"
    return words


def _first_contact(order: Any) -> str:
    words = _filled(_FOREST | {"challenge": "challenge seat {target}'s offer"}, order)
    if "offer" not in order:
        return words
    terms = _fields(order["offer"])
    cargo = f"seat {_typed(terms, 'target', int)} a cargo declared as {_typed(terms, 'declare', int)}"
    return f"{words}, and offer {cargo} for {_typed(terms, 'ask', int, 0)} tech{_peace(terms)}"


def _werewolf(order: Any) -> str:
    words, claims = _filled(_VILLAGE, order), list[str]()
    if "claim_role" in order:
        if order["claim_role"] not in ROLES:
            raise _Unfit
        claims.append(f"to be {with_article(order['claim_role'])}")
    if "claim_inspection" in order:
        found = _fields(order["claim_inspection"])
        target, is_wolf = _typed(found, "target", int), _typed(found, "wolf", bool)
        claims.append(f"to have inspected seat {target} and found {finding(is_wolf)}")
    return f"{words}, and claim {' and '.join(claims)}" if claims else words


def _allocation(order: Any) -> str:
    offer = "offer to keep {compute} compute, {storage} storage and {bandwidth} bandwidth"
    words = _filled({"offer": offer, "accept": "accept the offer", "walk": "walk away"}, order)
    if order["action"] == "offer" and (pay := _typed(order, "pay", int, 0)):
        return f"{words}, and to {'pay' if pay > 0 else 'be paid'} {abs(pay)}"
    return words


def _poker(order: Any) -> str:
    if order not in ("Pass", "Bet", "Fold", "Call", "Raise"):
        raise _Unfit
    return order.lower()


def _liars_dice(order: Any) -> str:
    if order == "Liar":
        return "call liar"
    if not (type(order) is str and (bid := _BID.fullmatch(order))):
        raise _Unfit
    return f"bid {bid[1]} {'die' if bid[1] == '1' else 'dice'} showing {bid[2]}"


def _holdem(order: Any) -> str:
    return _filled(_plain("fold", "check", "call") | {"raise": "raise to {stake}"}, order)


def _text(verb: str) -> Callable[[Any], str]:
    def words(order: Any) -> str:
        if type(order) not in (str, int):
            raise _Unfit
        return f"{verb} {_quoted(order)}"

    return words


def _word(name: Any) -> str:
    if not (type(name) is str and _WORD.fullmatch(name)):
        raise _Unfit
    return name.replace("_", " ")


def _listed(fields: Fields) -> str:
    return ", ".join(f"{_word(key)} {_quoted(value)}" for key, value in fields.items())


def _any_game(order: Any) -> str:
    """`play "Nf3"` for a choice, and `bid (amount 3), with offer (ask 5)`, whatever the fields mean, for an action."""
    if not isinstance(order, dict):
        # A choice that begins with a word is most often a verb itself, and `play "play 2"` reads badly.
        return _text("choose" if type(order) is str and re.match(r"[a-z]{3,}\b", order) else "play")(order)
    fields = dict(_fields(order))
    action = _word(fields.pop("action", None))
    objects = {key: _fields(fields.pop(key)) for key in list(fields) if type(fields[key]) is dict}
    attached = (f", with {_word(key)} ({_listed(terms)})" for key, terms in objects.items())
    return "".join([f"{action} ({_listed(fields)})" if fields else action, *attached])


# By a game's name, or by its family's.
_GAMES: Mapping[str, Callable[[Any], str]] = {
    "dark-forest": _dark_forest,
    "first-contact": _first_contact,
    "werewolf": _werewolf,
    "allocation": _allocation,
    "kuhn-poker": _poker,
    "leduc-poker": _poker,
    "liars-dice": _liars_dice,
    "exam": _text("answer"),
    "peer-review": _text("write"),
    "openspiel:no_limit_holdem": _holdem,
    "textarena": _text("write"),
}
