"""Say what was understood of the files before anyone is asked, so that a misread column is seen in time."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...engine.wording import count
from ...games.exam.shapes import Task
from ...inputs.task_cells import ROLES, headings_for
from .choices import is_mmlu_pro, option_columns, wrong_answers
from .sheets import Sheet

# Its information is for whoever starts a run, and the command `run` turns it on.
LOG = logging.getLogger("darkforest.questions")

TITLES = {"mmlu": "MMLU", "mmlu-pro": "MMLU-Pro", "gpqa": "GPQA", "mt-bench": "MT-Bench"}
_PLAIN = "plain"
_LIKE_A_KEY = re.compile(
    r"answer|solution|(?:\A|_)(?:targets?|labels?|gold|correct|ideal|expected|truth|key|output|tests?)\Z"
)


def log_summary(path: Path, sheets: Sequence[Sheet], questions: Sequence[Task], sample: int | None) -> None:
    titles, lines = dict[str, None](), dict[str, None]()
    unused: dict[str, None] = {}
    for sheet in sheets:
        roles = _roles(sheet)
        titles[_title(sheet)] = None
        lines[", ".join(f"{_heading(sheet, column)} = {role}" for column, role in roles.items())] = None
        for column in _columns(sheet):
            if column not in roles and _LIKE_A_KEY.search(column) and any(r.get(column) for r in sheet.rows):
                unused[_heading(sheet, column)] = None
    kinds = Counter(check["kind"] for task in questions for check in task.get("checks", ()))
    checks = [f"{number:,} {kind}" for kind, number in kinds.most_common()]
    if unscored := sum("checks" not in task for task in questions):
        checks.append(f"{unscored:,} unscored")
    said = [f"{path}: {count(len(questions), 'question')}", f"  layout   {', '.join(titles)}"]
    said += [f"  columns  {line}" for line in lines]
    said.append(f"  checks   {', '.join(checks)}")
    if sample is not None and sample < len(questions):
        said.append(f"  sample   {sample:,} of them, drawn by the run's seed")
    if unused:
        # A layout has found its key, and its other columns would make a wrong one.
        advice = (
            ""
            if all(sheet.layout for sheet in sheets)
            else ". If one is the key, give --column answer=HEADING."
        )
        said.append(f"  unused   {', '.join(unused)}{advice}")
    LOG.info("%s", "\n".join(said))
    cautions = dict.fromkeys(
        sheet.layout.caution for sheet in sheets if sheet.layout and sheet.layout.caution
    )
    for caution in cautions:
        LOG.warning("%s: %s", path, caution)
    if not (kinds or cautions or any(sheet.rows[0].column("check") for sheet in sheets)):
        LOG.warning(
            "%s: no answer key was found, so the answers will not be scored. Choose the key with "
            "--column answer=HEADING, or have a judge rate the answers.",
            path,
        )


def benchmark_in(sheets: Sequence[Sheet]) -> str | None:
    """The public benchmark whose layout all the files have."""
    title, *others = {_title(sheet) for sheet in sheets}
    return None if others or title == _PLAIN else title


def _columns(sheet: Sheet) -> list[str]:
    return list(dict.fromkeys(column for row in sheet.rows for column in row.values))


def _heading(sheet: Sheet, column: str) -> str:
    return " ".join((sheet.headings.get(column) or column).split())[:60]


def _title(sheet: Sheet) -> str:
    if sheet.layout:
        return sheet.layout.title
    first = sheet.rows[0]
    found = "mmlu-pro" if is_mmlu_pro(first, sheet.format) else "gpqa" if wrong_answers(first) else ""
    return TITLES.get(sheet.format or found, _PLAIN)


def _roles(sheet: Sheet) -> dict[str, str]:
    """What each column that is read is read as, in the file's order."""
    roles: dict[str, str] = {}
    # One row of each shape, since the rows of a JSON file may differ in their keys.
    for row in {tuple(row.values): row for row in sheet.rows}.values():
        if sheet.layout:
            wanted = {role: role for role in ("id", "subject", "system", "context", "question")}
            wanted |= sheet.layout.roles
        else:
            wanted = {role: role for role in ROLES}
            wanted |= {column: "a later turn" for column in row.values if re.fullmatch(r"turn_?\d+", column)}
            wanted["answer_index"] = "the answer's place"
            if wrong_answers(row) or row.get("options") is None:
                wanted |= dict.fromkeys(wrong_answers(row) or filter(None, option_columns(row)), "option")
        for name, role in wanted.items():
            if column := next(filter(row.values.__contains__, headings_for(name)), None):
                roles[column] = role
    return {column: roles[column] for column in _columns(sheet) if column in roles}
