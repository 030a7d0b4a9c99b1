"""Werewolf: a row for each seat, with its role, its fate, its votes and its claims; then each night and day."""

from collections.abc import Sequence

from rich.text import Text

from ...reports.knowledge.village import Claim, Day, Player, Village, phase_words
from .scene import FALSE, Scene, beside, cut, flow, lines, padded

_ROLES = {"wolf": "bold yellow", "seer": "cyan", "doctor": "green"}
_WIDE = 60  # cells, from which the table has all its columns


def draw(scene: Scene) -> Text:
    village = Village(scene)
    legend = flow(_legend(scene, village), scene.width)
    # It depends on the screen alone, so that the rows keep still from one event to the next.
    tall = scene.height >= 2 * scene.seats + 12
    rows = _table(scene, village, min(3, max(1, (scene.height - 12) // scene.seats)))
    rows = [_title(scene, village), *[Text()] * tall, *rows, *legend, *[Text()] * tall]
    # The latest comes first, since a short screen cuts off the rest.
    for number, day in reversed(list(enumerate(village.days, 1))):
        for heading, news in ((f"Day {number}", _vote(scene, day)), (f"Night {number}", _night(scene, day))):
            if news:
                items = [
                    Text(f"{heading}:", "bold"),
                    *(Text.assemble(each, ",") for each in news[:-1]),
                    news[-1],
                ]
                rows += flow(items, scene.width, gap=1)
    said = [(seat, player.said) for seat, player in enumerate(village.players) if player.said]
    if tall and said:
        labels = scene.labels()[1:]
        rows += [Text(), Text("Latest words", "dim")]
        for seat, words in said:
            rows.append(Text.assemble(labels[seat], " ", cut(words, scene.width - labels[seat].cell_len - 1)))
    return lines(rows)


def _title(scene: Scene, village: Village) -> Text:
    if village.winner:
        return Text("The village wins" if village.winner == "village" else "The wolves win", "bold")
    title = Text(phase_words(scene, village), "bold")
    living = sum(not player.death for player in village.players)
    parts = [f"{living} alive"]
    if village.wolves:
        parts.append("1 wolf dealt" if village.wolves == 1 else f"{village.wolves:d} wolves dealt")
    if village.days and village.days[-1].speakers and not village.days[-1].votes:
        parts.append("order " + " ".join(f"{seat:d}" for seat in village.days[-1].speakers))
    for part in parts:
        if title.cell_len + 3 + len(part) <= scene.width:
            title.append(f" · {part}", "not bold")
    return title


def _table(scene: Scene, village: Village, depth: int) -> list[Text]:
    """Each seat's claims may take `depth` lines."""
    players, wide = village.players, scene.width >= _WIDE
    names = scene.labels()
    if not wide:
        names[1:] = [scene.label(n) if n == scene.me else Text(f"{n}", "bold") for n in range(scene.seats)]
        names[0] = Text()
    columns = [names, _column("role", [_role(player) for player in players], 8)]
    columns.append(_column("dead", [_death(player, wide) for player in players], 9 if wide else 0))
    actions = village.days[-1].actions if village.days else {}
    if wide and (scene.referee or any(day.actions for day in village.days)):
        cells = [Text("{} {:d}".format(*actions[n]) if n in actions else "") for n in range(scene.seats)]
        columns.append(_column("night", cells, 9))
    voted = [(number, day) for number, day in enumerate(village.days, 1) if day.votes]
    for number, day in voted[-(max(2, (scene.width - 70) // 4) if wide else 1) :]:
        columns.append(_column(f"D{number}", [_ballot(day, seat) for seat in range(scene.seats)]))
    heading, *starts = beside(*columns)
    rows, indent = [Text.assemble(heading, (" claims", "dim"))], Text(" " * heading.cell_len)
    for start, player in zip(starts, players, strict=True):
        if player.death:
            start.stylize("dim")
        claims = _claims(player.claims, scene.width - heading.cell_len - 1, depth) or [Text()]
        rows += [Text.assemble(indent if n else start, " ", each) for n, each in enumerate(claims)]
    return rows


def _column(heading: str, cells: Sequence[Text], least: int = 0) -> list[Text]:
    return padded([Text(heading, "dim"), *cells], least=least)


def _role(player: Player) -> Text:
    return cut(player.role, 8, _ROLES.get(player.role, "")) if player.role else Text("?", "dim")


def _death(player: Player, wide: bool) -> Text:
    if player.death is None:
        return Text()
    how, day = player.death
    return Text(f"{how + ' ' if wide else '†'}{'N' if how == 'killed' else 'D'}{day}")


def _ballot(day: Day, seat: int) -> Text:
    if seat not in day.votes:
        return Text()
    return Text("-", "dim") if day.votes[seat] is None else Text(f"→{day.votes[seat]:d}")


def _claims(claims: Sequence[Claim], room: int, depth: int) -> list[Text]:
    """The latest role, the inspections from the latest back, and then earlier roles.

    Those that have no room are counted, and the count is marked if one of them is false.
    """
    roles, found = (
        [claim for claim in claims[::-1] if claim.kind == kind] for kind in ("role", "inspection")
    )
    ordered = [*roles[:1], *found, *roles[1:]]
    cells = [_claim(claim.words, claim.false) for claim in ordered]
    for shown in range(len(cells), 0, -1):
        rest = ordered[shown:]
        more = [_claim(f"+{len(rest)}", any(claim.false for claim in rest))] if rest else []
        rows = flow([*cells[:shown], *more], room, gap=1)
        if len(rows) <= depth:
            return rows
    cell = Text(" ").join(cells)
    cell.truncate(max(room, 1), overflow="ellipsis")
    return [cell]


def _claim(words: str, false: bool) -> Text:
    return cut(FALSE + words, 12, "bold red") if false else cut(words, 12)


def _legend(scene: Scene, village: Village) -> list[Text]:
    claims = [claim for player in village.players for claim in player.claims]
    keys = [Text.assemble((FALSE, "bold red"), (" false", "dim"))] if any(c.false for c in claims) else []
    if any(day.votes for day in village.days):
        keys.append(Text("→ vote", "dim"))
    if scene.width < _WIDE and any(player.death for player in village.players):
        keys.append(Text("†N killed  †D exiled", "dim"))
    if any(claim.kind == "inspection" for claim in claims):
        keys.append(Text("=wolf, ≠wolf: claimed inspections", "dim"))
    return keys


def _night(scene: Scene, day: Day) -> list[Text]:
    who, done = scene.who, {"kill": "named", "inspect": "inspected", "protect": "protected"}
    news: list[Text] = []
    for seat, (action, target) in sorted(day.actions.items()):
        itself = "yourself" if seat == scene.me else "itself"
        news.append(Text(f"{who(seat)} {done[action]} {itself if target == seat else who(target)}"))
    if day.attacked is not None:
        news.append(Text(f"{who(day.attacked)} attacked", "yellow"))
    if day.dawn:
        dead = day.dawn["seat"]
        news.append(
            Text("nobody died", "green") if dead is None else Text(f"{who(dead)} died", "bold yellow")
        )
    return news


def _vote(scene: Scene, day: Day) -> list[Text]:
    targets = [target for target in day.votes.values() if target is not None]
    ranked = sorted(sorted(set(targets)), key=targets.count, reverse=True)
    news = [Text(f"{scene.who(target)} got {targets.count(target)}") for target in ranked]
    if news:
        news[0].append(" vote" if targets.count(ranked[0]) == 1 else " votes")
    if abstained := len(day.votes) - len(targets):
        news.append(Text(f"{abstained} abstention{'s' * (abstained > 1)}", "dim"))
    if day.exile and day.exile["seat"] is None:
        news.insert(0, Text("nobody exiled", "green"))
    elif day.exile:
        news.insert(0, cut(f"{scene.who(day.exile['seat'])} exiled ({day.exile['role']})", 24, "bold yellow"))
    return news
