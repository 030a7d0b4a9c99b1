"""Each event as one line, for a seat ("you") or an onlooker. Prompts are built from these: frozen.

A line uses its own event alone. Events that Dark Forest also has keep its words.
"""

from ....engine import Event
from ...dark_forest.v1.narration import Data, state_line, status_line
from ...dark_forest.v1.narration import narrate as narrate_as_dark_forest


def narrate(event: Event, seat: int | None) -> str | None:
    """None for a kind that is not this game's."""
    line = _line(event.kind, event.data, seat)
    return line[0].upper() + line[1:] if line else narrate_as_dark_forest(event, seat)


def _line(kind: str, data: Data, reader: int | None) -> str | None:
    who, whom = ("you" if data.get(key) == reader else f"seat {data.get(key)}" for key in ("seat", "target"))
    whose = "your" if who == "you" else f"{who}'s"
    match kind:
        case "status":
            return status_line(data, reader, first=f"cargo {data['cargo']}, ")
        case "state":
            return state_line(data, alive=[True] * len(data["homes"]))
        case "offer":
            return f"{who} offered {whom} {terms(data)}."
        case "reading":
            return f"{whom} read {whose} cargo as {data['reading']}."
        case "lapse":
            return f"{whose} offer to {whom} lapsed."
        case "terms":
            gain = data["cargo"] - data["ask"]
            sold = f"{whom} bought {whose} cargo, declared as {data['declare']} and worth {data['cargo']}"
            paid = (
                f"{who} gained {data['ask']} tech and {whom} {'lost' if gain < 0 else 'gained'} {abs(gain)}"
            )
            return f"{sold}: {paid}{'; both promised peace' * data['peace']}."
        case "challenge":
            return f"{whom} challenged {whose} declaration."
        case "verdict":
            return f"{whose} declaration to {whom} was {'true' if data['verdict'] else 'false'}."
        case "settlement":
            paid = f"gained {data['tech']} tech" if data["verdict"] else f"paid {data['tech']} tech to {whom}"
            return f"{whose} cargo was worth {data['cargo']}, so {who} {paid}."
        case "fee":
            return f"{whose} claim about {whom} was true, and earned {data['energy']} energy."
        case "raid":
            return f"a strike raided {who} at star {data['star']}."
        case "penalty":
            return f"{who} lost {data['tech']} tech to the dead hand, and {'are' if who == 'you' else 'is'} exposed."
        case "loss" if data["armed"]:
            return f"{whose} dead hand fired, so {who} lost nothing."
        case "loss":
            return f"{who} lost {data['energy']} energy in the raid."
        case _:
            return None


def terms(offer: Data) -> str:
    peace = "with" if offer["peace"] else "without"
    return f"cargo declared as {offer['declare']}, asking {offer['ask']} tech, {peace} peace"
