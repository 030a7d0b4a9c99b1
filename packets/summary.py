"""The files of a packet that people read: README.md and the CSV tables, made from its JSON alone.

`verify` writes them again and compares bytes, so a released edition is frozen as released rules are, and
shares no code with reports, which may change. To reword or add anything, add an edition and keep this one.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

from .manifest import Manifest, file_of

Tables = Mapping[tuple[str, bool], Any]  # as published, by name and whether they are attested

_SHOWN = 50  # agents
# Not `str.isprintable`, whose answer changes with Python's release.
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\xa0\xad\u061c\u200b-\u200f\u2028-\u202f\u2060-\u206f\ufeff]")


def _first_edition(manifest: Manifest, tables: Tables) -> dict[str, bytes]:
    listed = ((each, tables[each.name, each.attested]) for each in manifest.tables if each.rows)
    return {"README.md": _readme(manifest, tables)} | {
        f"{file_of(each.name, each.attested)}.csv": _csv(table[each.rows]) for each, table in listed
    }


def _second_edition(manifest: Manifest, tables: Tables) -> dict[str, bytes]:
    """It adds the ranks, and what a reader has to know before trusting them."""
    table = tables["standings", ("standings", True) in tables]
    added = [*_placings(table), *_ranks(table), *_cautions(table), *_history(tables), *_episodes(tables)]
    return _first_edition(manifest, tables) | {"README.md": _readme(manifest, tables, added)}


# Each edition also has a method for its tables, in `reports/method.py`.
EDITIONS: dict[int, Callable[[Manifest, Tables], dict[str, bytes]]] = {
    1: _first_edition,
    2: _second_edition,
    3: _second_edition,
    4: _second_edition,
}


def _cells(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _cells(cast(dict[str, Any], value), f"{prefix}{key}.")
        elif isinstance(value, list):
            items = cast(list[Any], value)
            words = (each if isinstance(each, str) else json.dumps(each) for each in items)
            yield _no_formula(prefix + key), _no_formula("; ".join(words))
        else:
            yield _no_formula(prefix + key), _no_formula(value) if isinstance(value, str) else value


def _no_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) or text.startswith(("\t", "\r")) else text


def _csv(entries: list[dict[str, Any]]) -> bytes:
    rows = [dict(_cells(entry)) for entry in entries]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [columns, *([row.get(column) for column in columns] for row in rows)]
    )
    return out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig", "backslashreplace")


def _readme(manifest: Manifest, tables: Tables, after_standings: Sequence[str] = ()) -> bytes:
    run = tables["run", False]
    attested = ("standings", True) in tables
    lines = [
        f"# {_text(run['game'])}: release packet",
        "",
        *_opening(manifest, run),
        *_standings(tables["standings", attested], attested),
        *after_standings,
        *_withheld(manifest),
        *_disclosure(tables["disclosure", False]),
    ]
    return "\n".join(lines).encode(errors="replace")


def _text(value: object) -> str:
    """Nobody's words become a link, an image or markup."""
    plain = _UNSEEN.sub(" ", str(value))
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", plain)


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _table(*heads: object) -> list[str]:
    return [_row(*heads), "|" + "---|" * len(heads)]


def _opening(manifest: Manifest, run: dict[str, Any]) -> Iterator[str]:
    yield f"Of {run['scheduled']:,} scheduled matches, {run['included']:,} are here in full."
    if run["withheld"]:
        yield f"{run['withheld']:,} are withheld and cannot be re-executed: only their digests are here."
    if run["origin"]:
        yield f"The run was not simply played. Its origin: {_text(run['origin'])}."
    if held := run["holdout"]:
        yield f"It is use {_text(held['use'])} of the holdout {_text(held['name'])}."
        yield from (f"- {_text(key)}: {_text(held[key])}" for key in ("creation", "evaluation", "commitment"))
    yield from ("", f"The run's root is `{manifest.root}`.", "", "```sh")
    yield "darkforest verify PACKET    # offline: re-executes the matches and recomputes the tables"
    yield "darkforest judge PACKET --judge NAME_OR_FILE    # your own judgments go beside the packet"
    yield from ("darkforest report PACKET", "```", "")


def _figure(value: float | None, low: float | None, high: float | None, places: int) -> str:
    if value is None:
        return "-"
    return f"{value:.{places}f}" + (
        "" if low is None or high is None else f" ({low:.{places}f} to {high:.{places}f})"
    )


def _standings(table: dict[str, Any], attested: bool) -> Iterator[str]:
    yield from ("## Standings (attested, not recomputed)" if attested else "## Standings", "")
    yield from _table(
        "Agent",
        "Completed",
        "Excluded",
        "Rating",
        "Mean score",
        "Violations",
        *(f"Judge: {name}" for name in table["judges"]),
    )
    for agent in table["agents"][:_SHOWN]:
        opinions: list[dict[str, Any] | None] = [agent["assessments"].get(name) for name in table["judges"]]
        yield _row(
            agent["name"],
            agent["completed"],
            agent["excluded"],
            _figure(agent["rating"], agent["low"], agent["high"], 0),
            _figure(agent["mean_score"], agent["score_low"], agent["score_high"], 2),
            "-" if agent["violations"] is None else agent["violations"],
            *(_figure(each["value"], each["low"], each["high"], 2) if each else "-" for each in opinions),
        )
    yield from (
        "",
        "Intervals are 95%. A judge's column is an opinion. `tables/` has every agent and figure.",
        "",
    )


def _placings(table: dict[str, Any]) -> Iterator[str]:
    if placed := [agent for agent in table["agents"][:_SHOWN] if agent.get("placing") is not None]:
        yield from _table("Agent", "Placing (rivals outscored, 0 to 100)")
        for each in placed:
            yield _row(each["name"], _figure(each["placing"], each["placing_low"], each["placing_high"], 1))
        yield ""
    if references := table.get("references"):
        yield from (f"Each contestant met only these references: {_text(', '.join(references))}.", "")


def _history(tables: Tables) -> Iterator[str]:
    if stopping := tables.get(("stopping", False)):
        yield from ("## Stopping", "")
        goal, confidence = _text(stopping["goal"]), stopping["confidence"]
        yield f"The plan fixed a rule to stop early, with the goal {goal} and the confidence {confidence:g}."
        yield f"It is {'settled' if stopping['settled'] else 'not settled'}."
        if stopping["best"] is not None:
            yield f"The best is {_text(stopping['best'])}."
        if ("standings", True) in tables:
            yield "Matches are withheld, so a decision that rests on them is only attested."
        yield "Only the figure that gives the ranks has an interval, and that stays valid after stopping."
        yield ""
    if history := tables.get(("history", False)):
        yield from ("## History", "", "The size of this run was chosen after results were seen.", "")
        yield from _table("Stage", "Begun", "Added", "Deals", "Matches", "Root")
        for number, stage in enumerate(history["stages"], 1):
            added = ", ".join(stage["agents"][:_SHOWN]) or "-"
            yield _row(number, stage["time"], added, stage["deals"], stage["matches"], stage["root"])
        yield ""
        for number, stage in enumerate(history["stages"], 1):
            if stage["withdrawn"]:
                yield from (_text(f"Stage {number} withdraws {', '.join(stage['withdrawn'][:_SHOWN])}."), "")
            if number > 1 and stage["holdout_use"] is not None:
                yield from (f"Stage {number} is use {stage['holdout_use']} of the holdout.", "")
            if closed := stage["closed"]:
                yield _text(
                    f"Stage {number} was closed after {closed['deals']:,} of its deals. It calls off "
                    f"{closed['called_off']:,} matches, of which {closed['set_aside']:,} were finished. "
                    f"The reason: {closed['reason']}"
                )
                yield ""


def _episodes(tables: Tables) -> Iterator[str]:
    """No packet had this table before these lines were added, so they change none that was published."""
    table = tables.get(("episodes", ("episodes", True) in tables))
    if not table or not any(table.values()):
        return
    yield from ("## Imported episodes", "")
    for each in table["contradicted"][:_SHOWN]:
        yield "- " + _text(
            f"The rules contradict the result of match {each['match']} ({' v '.join(each['seats'])}). "
            f"It records {json.dumps(each['recorded'])}, and is scored {json.dumps(each['scores'])}."
        )
    for name, times in sorted(table["unscored_forfeits"].items())[:_SHOWN]:
        yield "- " + _text(f"Forfeits of {name} that the rules give no score for: {times:,}.")
    for reason, times in sorted(table["left_out"].items()):
        yield "- " + _text(f"Episodes that the import left out ({reason}): {times:,}.")
    yield from ("", "`tables/` has them all.", "")


def _ranks(table: dict[str, Any]) -> Iterator[str]:
    if ranked := [agent for agent in table["agents"][:_SHOWN] if agent["rank"] is not None]:
        yield from _table("Agent", f"Rank by {table['headline']}", "Best possible", "Worst possible")
        yield from (
            _row(each["name"], each["rank"], each["best_rank"], each["worst_rank"]) for each in ranked
        )
        yield ""


def _cautions(table: dict[str, Any]) -> Iterator[str]:
    lines: list[str] = []
    if table["provisional"]:
        lines.append("No rank is settled, because timeouts or outages were many.")
    if (exam := table["exam"]) and exam["shared_questions"] < exam["questions"]:
        lines.append(
            f"Ranks rest on the {exam['shared_questions']:,} of {exam['questions']:,} shared questions."
        )
    for agent in table["agents"]:
        if "not compared" in agent["flags"]:
            lines.append(f"{agent['name']} shares too little with the others to be compared.")
        lines += _on_replies(agent["name"], agent)
        unranked = sorted(judge for judge, said in agent["assessments"].items() if said["rank"] is None)
        lines += [f"The judge {judge} gives {agent['name']} no rank." for judge in unranked]
    for name, seen in sorted(table["judged"].items()):
        lines.append(f"The judge {name} saw {seen['matches']:,} of {table['completed']:,} matches.")
        lines += _on_replies(f"The judge {name}", seen)
    if unresolved := table.get("unresolved"):
        counts = ", ".join(f"{kind.replace('_', ' ')} ({n:,})" for kind, n in sorted(unresolved.items()))
        lines.append(
            f"Unresolved: {counts}. An agent's row in the tables counts each issue that concerns it."
        )
    yield from (f"- {_text(line)}" for line in lines)
    if lines:
        yield ""


def _on_replies(who: str, counts: dict[str, Any]) -> Iterator[str]:
    if cut := counts["truncated_replies"]:
        yield f"{who} had replies cut off by a cap on output ({cut:,}). A higher max_tokens may change its figures."
    for model, replies in sorted(counts["other_models"].items()):
        yield f"{who} had replies from {model} ({replies:,}), which is not the model that was asked for."


def _withheld(manifest: Manifest) -> Iterator[str]:
    yield from ("## Withheld", "")
    if manifest.withheld:
        yield from _table("What", "Count", "Why")
    yield from [_row(each.what, each.count, each.why) for each in manifest.withheld] or ["Nothing."]
    if manifest.accepted:
        yield from ("", f"Findings of the publication review that were accepted: {len(manifest.accepted)}.")
    yield ""


def _disclosure(table: dict[str, Any]) -> Iterator[str]:
    yield from ("## Disclosure", "", "Declared by the organiser before play. Nothing here is measured.", "")
    for key, value in table.items():
        if key != "dependencies":
            words = "UNDECLARED" if value is None else value if isinstance(value, str) else "; ".join(value)
            yield f"- {_text(key.replace('_', ' ').capitalize())}: {_text(words or 'none')}"
    dependencies: list[dict[str, Any]] = table["dependencies"] or []
    for each in dependencies:
        yield _text(
            "- Dependency: the {role} {name} is from {vendor}, and {funder} is a funder.".format_map(each)
        )
    yield ""
