"""End a run that has stopped at its last whole deal, so that it verifies and can be exported."""

import logging
import os
from pathlib import Path

from ...engine import InputError
from ...engine.wording import count, dollars, spend
from ...providers.spend import Spend
from ...records.amendments import limits_in_force
from ...records.declared import MAX_STATEMENT
from ...records.history.entries import Closing, append_entry
from ...records.logs import is_billed
from ...records.plan import Plan, now, read_plan
from ...records.saved import SavedRun, reading
from ...replays import Damage
from ...replays.folder import RunFolder
from ...workers.cluster.leases import Leases
from .match_writer import consecutive
from .monitoring import Monitor
from .results import RunResult, check_calls_kept, result_of

_LAST_STOPS = {
    "interrupted": "Play was interrupted.",
    "outage": "Play had stopped after outages.",
    "error": "Play had stopped after an error.",
}


def close(run: str | os.PathLike[str], reason: str | None = None) -> RunResult:
    """End a stopped run at the last deal up to which all are whole, with `reason` on record. Nobody is called.

    Matches that were finished beyond that deal stay in the record, and do not count. A closed run is left as it is.
    """
    saved = SavedRun(run)
    folder = saved.folder
    if saved.is_packet:
        raise InputError(f"{saved.path} is a packet, which is never changed. Give the run that it came from.")
    if reason is not None and not 0 < len(reason.strip()) <= MAX_STATEMENT:
        raise InputError(f"--reason must be 1 to {MAX_STATEMENT:,} characters long.")
    with reading(saved.path), folder.locked():
        plan = read_plan(folder)
        if not folder.manifest.exists():
            # A damaged run could never verify, and is better found out before it is closed.
            Leases(folder.calls).adopt_all()
            check_calls_kept(folder, plan)
            monitor = Monitor(folder, plan)
            monitor.due()
            plan = monitor.plan
            if plan.missing(folder):
                closing = _closing(folder, plan, reason or _as_it_stands(saved, plan))
                append_entry(folder, closing)
                _warn_of_batches(saved)
                plan = plan.followed_by(closing)
        return result_of(folder, plan, None)


def can_close(run: Path) -> bool:
    """Whether `close` would leave an unfinished run something."""
    try:
        plan = read_plan(folder := RunFolder(run))
        return _refusal(folder, plan) is None
    except (Damage, InputError, OSError):
        return False


def _refusal(folder: RunFolder, plan: Plan) -> str | None:
    if plan.record.origin is not None or plan.spec.has_person:
        return f"{folder.path} is a single match or a rerun of one, and has no deals to close at."
    if not plan.whole_deals(folder) and plan.stages[-1].extension is None:
        return (
            f"the first deal of {folder.path} is not whole, so closing would leave nothing. It is left as it is. "
            "Run it again to continue."
        )
    return None


def _closing(folder: RunFolder, plan: Plan, reason: str) -> Closing:
    """Whole deals after a broken one are left out too: those that got through may be the easier ones."""
    if refusal := _refusal(folder, plan):
        raise InputError(refusal)
    deals = plan.whole_deals(folder)
    # Arguments that were not UTF-8 arrive with lone surrogates, which no reader would accept.
    reason = reason.strip().encode(errors="replace").decode()
    closing = Closing(time=now(), deals=deals, reason=reason, set_aside=[])
    counts = plan.followed_by(closing).schedule.counts
    beyond = consecutive(
        match for file in folder.replay_files() for match in file.matches if not counts(match)
    )
    return closing.model_copy(update={"set_aside": [[each[0], each[-1]] for each in beyond]})


def _warn_of_batches(saved: SavedRun) -> None:
    if waiting := saved.waiting_in_batches():
        logging.getLogger("darkforest").warning(
            "%s in a batch had not been collected, and the provider bills them all the same. To collect them "
            "while it keeps the results, run the spec again with --extend.",
            count(waiting, "request"),
        )


def _as_it_stands(saved: SavedRun, plan: Plan) -> str:
    """What the log shows, for an organiser who gives no reason."""
    spent, last = Spend(), None
    for record in saved.calls():
        if is_billed(record):
            spent.add(record)
        elif record["type"] == "unfinished":
            last = record["kind"]
    facts = ["None was given.", *([_LAST_STOPS[last]] if last in _LAST_STOPS else [])]
    limits = limits_in_force(saved.folder, plan)
    if (budget := limits["max_cost_usd"]) is not None:
        facts.append(
            f"It had spent {spend(spent.cost_usd, spent.unknown_cost)} of a budget of {dollars(budget)}."
        )
    if (budget := limits["max_tokens"]) is not None:
        facts.append(f"It had a budget of {count(budget, 'token')}.")
    return " ".join(facts)
