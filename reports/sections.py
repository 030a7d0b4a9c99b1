"""Every section of the report, in the order shown.

A new section is one file that defines it, and one entry here. The terminal, the viewer, the page, `--json`,
`darkforest.report` and packets all read this list.
"""

from .claims.section import CLAIMS
from .contents.cases import CASES
from .contents.episodes import EPISODES
from .contents.judges import JUDGES
from .contents.outcomes import COMPOSITE, CONDUCT, COST, FAILURES, HEAD_TO_HEAD, SKILL, SPEND
from .contents.provenance import RECEIPTS, UNKNOWNS
from .contents.rerun import RERUN
from .contents.roles import ROLES
from .contents.standings import STANDINGS
from .contents.win_rates import WIN_RATES
from .exams.section import BESIDE_ACCURACY, SUBJECTS
from .exams.unanswered import UNANSWERED
from .growth.sections import HISTORY, STOPPING
from .novelty.section import NOVELTY
from .peer.section import PEER_REVIEW
from .scorecard.section import SCORECARD
from .section_types import Section

SECTIONS: list[Section] = [
    STANDINGS,
    STOPPING,
    HISTORY,
    EPISODES,
    ROLES,
    CLAIMS,
    SUBJECTS,
    BESIDE_ACCURACY,
    UNANSWERED,
    WIN_RATES,
    # A packet lists its tables in this order, so moving one of these three changes the bytes of an export.
    SCORECARD,
    NOVELTY,
    PEER_REVIEW,
    RERUN,
    HEAD_TO_HEAD,
    SKILL,
    COMPOSITE,
    COST,
    SPEND,
    FAILURES,
    CONDUCT,
    JUDGES,
    CASES,
    RECEIPTS,
    UNKNOWNS,
]
