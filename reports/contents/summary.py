"""What was tested and what came of it, for a reader who knows none of our words; and what those words mean."""

from collections import Counter, defaultdict

from ...engine.wording import count
from ...games.registry import installed_game
from ...records.spec import BotAgent, CommandAgent, ImportedAgent, ModelAgent, PersonAgent, PythonAgent
from ..document import Details, Facts, Span, Words
from ..figures import places_for
from ..results import AgentResult, Report
from ..sources import Results
from .names import named

_NOUNS: dict[type, tuple[str, str]] = {
    ModelAgent: ("language model", "language models"),
    ImportedAgent: ("agent whose record was imported", "agents whose records were imported"),
    BotAgent: ("scripted bot", "scripted bots"),
    PythonAgent: ("program", "programs"),
    CommandAgent: ("program", "programs"),
    PersonAgent: ("person", "people"),
}
_CAMPS = 3  # of judges that agree, which are named
_RANK = "A rank such as 2-3 is the range of places that the data leave open."
_TERMS = {
    "Agent": "Whatever was tested: a language model, a scripted bot, a program or a person.",
    "Match": "One game from start to end. In an exam, it is one agent's attempt at one question.",
    "Seat": "One player's position in a match.",
    "Deal": "One draw of the cards, roles or other luck. Agents take turns in its seats, so that luck evens out.",
    "Rating": "A number fitted to who finished ahead of whom. Higher is better, and only differences have meaning.",
    "Placing": "The share of its rivals that an agent outscored, from 0 to 100.",
    "Interval": f"A 95% interval, often written with ±, is the range of values that fit the data. {_RANK}",
    "Judge": "A model, program or person that gives an opinion of the play. An opinion changes no outcome.",
    "Order flip": "A judge preferred one of a pair, and changed its verdict when shown the two in the other order.",
    "Violation": "A move that the rules forbid, or spending more than the budget.",
    "Root": "A fingerprint (hash) of the whole record, by which anyone can check that it was not altered.",
}


def what_was_tested(results: Results) -> Words:
    report = results.report
    agents = {agent.name: agent for run in results.runs for agent in run.saved.plan.spec.agents}
    *others, last = [count(n, *noun) for noun, n in Counter(_NOUNS[type(a)] for a in agents.values()).items()]
    who = f"{', '.join(others)} and {last}" if others else last
    if report.kind.graded:
        did = _answered(report)
    elif report.kind.pooled:
        did = "wrote questions for each other, and answered them."
    else:
        game = installed_game(report.game)
        did = f"played {count(report.completed + report.withheld, 'match', 'matches')} of the game "
        did += report.game.partition("@")[0] + (
            f". {game.summary.rstrip('.')}." if game and game.summary else "."
        )
    judged = f" {count(len(report.judges), 'judge')} gave opinions afterwards." if report.judges else ""
    return Span("What was tested. ", "strong"), f"{who} ({named(list(agents), 6)}) {did}{judged}"


def _answered(report: Report) -> str:
    """A question of several turns is one match, with an answer in each turn."""
    asked = report.exam.questions if report.exam else 0
    questions = f"{count(asked, 'question')} with known answers" if asked else "open questions"
    matches, turns = report.completed + report.withheld, sum(agent.decisions for agent in report.agents)
    has_turns = turns > report.completed
    # A withheld match had one turn or more.
    floor = "at least " if report.withheld and (has_turns or not report.completed) else ""
    answers = count(max(turns + report.withheld, matches), "answer")
    over = f", over the turns of {count(matches, 'conversation')}" if has_turns else ""
    return f"gave {floor}{answers} to {questions}{over}."


def result_of(report: Report, warnings: int) -> Words:
    """`warnings` is the number that are shown below it."""
    ranked = [agent for agent in report.agents if agent.rank is not None]
    if not report.completed:
        found = "There is none: " + (
            "the matches are withheld." if report.withheld else "no match was completed."
        )
    elif ranked:
        found = _outcome(report, ranked)
    elif any(agent.mean_score is not None for agent in report.agents) and report.kind.ranked:
        found = "The agents have too little in common to be compared, so nobody is ranked."
    else:
        found = "No rule says who did best."
    if report.withheld and report.completed:
        found = (
            f"Of the {report.completed + report.withheld:,} matches, {count(report.withheld, 'is', 'are')} "
            f"withheld, so what follows rests on the other {report.completed:,}. {found}"
        )
    warned = f" Read the {'warnings' if warnings > 1 else 'warning'} below." if warnings else ""
    return Span("The result. ", "strong"), found + warned


def _outcome(report: Report, ranked: list[AgentResult]) -> str:
    first, *rest = ranked
    if not rest:
        return f"{first.name} {_measured(report, first)}. No other agent is ranked beside it."
    level = [agent.name for agent in rest if agent.rank == rest[0].rank]
    if rest[0].rank == first.rank:
        words = f"{first.name} shares first place with {named(level, 4)}: it {_measured(report, first)}."
    else:
        words = f"{first.name} did best: it {_measured(report, first)}. "
        second = _measured(report, rest[0], again=True)
        if level[1:]:
            words += f"Next, in a tie, are {named(level, 4)}: {level[0]} {second}."
        else:
            words += f"Next is {level[0]}, which {second}."
    if report.provisional:
        return f"{words} So many calls failed that this order cannot be relied on."
    if first.worst_rank == 1:
        return f"{words} The lead is more than chance would explain."
    contenders = [agent.name for agent in ranked if agent.best_rank == 1]
    return f"{words} The data do not settle who is best: it could be any of {named(contenders, 4)}."


def _measured(report: Report, agent: AgentResult, again: bool = False) -> str:
    """The figure that gives the ranks. `again` leaves out what has just been explained."""

    def shown(value: float, low: float | None, high: float | None, style: str) -> tuple[str, str]:
        if low is None or high is None:
            return format(value, style), "" if again else " (the uncertainty of that figure is unknown)"
        return format(value, style), f" ({'' if again else '95% interval '}{low:{style}} to {high:{style}})"

    if report.headline == "accuracy" and agent.exam and (own := agent.exam.accuracy):
        return "answered {} correctly{}".format(*shown(own.value, own.low, own.high, ".1%"))
    if report.headline == "placing" and agent.placing is not None:
        figures = shown(agent.placing, agent.placing_low, agent.placing_high, ".0f")
        return "outscored {} in 100 of its rivals{}".format(*figures)
    if report.headline == "rating" and agent.rating is not None:
        words = "has a rating of {}{}".format(*shown(agent.rating, agent.low, agent.high, "z.0f"))
        return (
            words if again else f"{words}, a number that rises with how often it finishes ahead of the others"
        )
    if agent.mean_score is None:
        return "has no score"
    style = f"z.{places_for(each.mean_score for each in report.agents)}f"
    return "averaged {} points a match{}".format(
        *shown(agent.mean_score, agent.score_low, agent.score_high, style)
    )


def opinions_of(report: Report) -> Words | None:
    """Who each judge puts first. One that scored a single agent puts nobody first."""
    camps: defaultdict[str, list[str]] = defaultdict(list)
    for judge in report.judges:
        said = {a.name: own for a in report.agents if (own := a.assessments.get(judge)) and own.rank}
        best = [name for name, own in said.items() if own.rank == 1]
        if len(best) > 1:
            camps["no one agent is first"].append(judge)
        elif best and len(said) > 1:
            lead = "more than chance" if said[best[0]].worst_rank == 1 else "a margin that could be chance"
            camps[f"{best[0]} is first, by {lead}"].append(judge)
    largest = sorted(camps.items(), key=lambda each: -len(each[1]))
    told = [f"For {named(judges, 3)}, {view}." for view, judges in largest[:_CAMPS]]
    if rest := sum(len(judges) for _, judges in largest[_CAMPS:]):
        told.append(f"The section Judges also has the views of {count(rest, 'other')}.")
    return (Span("The judges' opinions. ", "strong"), " ".join(told)) if told else None


def terms(report: Report) -> Details:
    unused = {
        "Deal": report.unit != "deal",
        "Rating": all(agent.rating is None for agent in report.agents),
        "Placing": all(agent.placing is None for agent in report.agents),
        "Judge": not report.judges,
        "Order flip": not report.judges,
    }
    entries: list[tuple[str, Words]] = [each for each in _TERMS.items() if not unused.get(each[0])]
    if report.root:
        entries.append(("This run's root", Span(report.root, "code")))
    return Details("What the words in this report mean", [Facts(entries)])
