"""A deterministic arena for evaluating language-model agents. Each command has a function here.

A name is imported on its first use, so that a worker process loads only what it needs.
"""

from typing import TYPE_CHECKING

from .engine.lazy import offer

if TYPE_CHECKING:
    from .engine import InputError
    from .functions.games import game_rules, list_families, list_games
    from .functions.holdouts import check_holdout, create_holdout, reveal_holdout, show_holdout
    from .functions.pages import write_html, write_latex, write_markdown, write_match_html
    from .functions.playing import estimate, run, trial
    from .functions.publishing import export
    from .functions.reading import match_data, match_rows, show, verify
    from .functions.starting import demo, init
    from .functions.statements import challenge, disclosure, note
    from .packets import ExportBlocked
    from .reports.across.versus import versus
    from .reports.agreement import compare
    from .reports.claims.listing import claims
    from .reports.data import data, write_data
    from .reports.medals import medal_table
    from .reports.receipts import receipt
    from .reports.reporting import report
    from .reports.rows import rows
    from .reports.search import search
    from .reports.votes import rate_file
    from .tournaments.conformance import check_game
    from .tournaments.imports import import_run
    from .tournaments.judging.crowds import crowd
    from .tournaments.judging.running import judge
    from .tournaments.play.closing import close
    from .tournaments.play.readjudicating import readjudicate
    from .tournaments.play.rerunning import rerun
    from .training.env import make_env
    from .verification.appending import append

__all__ = [
    "ExportBlocked",
    "InputError",
    "append",
    "challenge",
    "check_game",
    "check_holdout",
    "claims",
    "close",
    "compare",
    "create_holdout",
    "crowd",
    "data",
    "demo",
    "disclosure",
    "estimate",
    "export",
    "game_rules",
    "import_run",
    "init",
    "judge",
    "list_families",
    "list_games",
    "make_env",
    "match_data",
    "match_rows",
    "medal_table",
    "note",
    "rate_file",
    "readjudicate",
    "receipt",
    "report",
    "rerun",
    "reveal_holdout",
    "rows",
    "run",
    "search",
    "show",
    "show_holdout",
    "trial",
    "verify",
    "versus",
    "write_data",
    "write_html",
    "write_latex",
    "write_markdown",
    "write_match_html",
]

offer(
    __name__,
    {
        ".engine": "InputError",
        ".functions.games": "game_rules list_families list_games",
        ".functions.holdouts": "check_holdout create_holdout reveal_holdout show_holdout",
        ".functions.playing": "estimate run trial",
        ".functions.publishing": "export",
        ".functions.reading": "match_data match_rows show verify",
        ".functions.starting": "demo init",
        ".functions.statements": "challenge disclosure note",
        ".packets": "ExportBlocked",
        ".reports.across.versus": "versus",
        ".reports.agreement": "compare",
        ".reports.claims.listing": "claims",
        ".reports.medals": "medal_table",
        ".functions.pages": "write_html write_latex write_markdown write_match_html",
        ".reports.data": "data write_data",
        ".reports.search": "search",
        ".reports.receipts": "receipt",
        ".reports.rows": "rows",
        ".reports.reporting": "report",
        ".reports.votes": "rate_file",
        ".tournaments.conformance": "check_game",
        ".tournaments.imports": "import_run",
        ".tournaments.judging.crowds": "crowd",
        ".tournaments.judging.running": "judge",
        ".tournaments.play.closing": "close",
        ".tournaments.play.readjudicating": "readjudicate",
        ".tournaments.play.rerunning": "rerun",
        ".training.env": "make_env",
        ".verification.appending": "append",
    },
)
