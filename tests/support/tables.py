"""A report in each form that a reader meets, and as the first edition of packets computed it."""

from darkforest.records.saved import SavedRun
from darkforest.reports.method import METHODS
from darkforest.reports.standings import standings

from .pages import Page
from .runs import cli
from .viewing import view, words


def by_name(agents):
    return {agent.name: agent for agent in agents}


def places(agents):
    return [(agent.name, agent.rank, agent.best_rank, agent.worst_rank) for agent in agents]


def first_edition(run):
    return standings([SavedRun(run)], method=METHODS[1])


def without_last_match(run):
    """As a kill would have left a short run of models, which saves each match in a file of its own."""
    (run / "manifest.json").unlink()
    max((run / "replays").glob("*.dfr")).unlink()
    return run


def printed(*arguments):
    """What a command writes to the terminal, on one line."""
    done = cli(*arguments)
    assert done.code == 0, done
    return " ".join(f"{done.err} {done.out}".split())


def says(text, words):
    """Whatever the spaces, since a page that is read back has one on each side of a link."""
    return "".join(words.split()) in "".join(text.split())


def in_every_output(run):
    """The words of the terminal, the page and the viewer's tab of standings."""
    terminal, screens = printed("report", run, "--html", page := run.with_name("page.html")), []

    async def script(user):
        screens.append(await user.press("2"))

    view(run, script, (160, 100))
    return [terminal, " ".join(Page(page).text.values()), " ".join(words(screens[0]).split())]
