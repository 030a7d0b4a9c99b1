"""Runs that differ only in options get a table and a chart of agent by value."""

from dataclasses import replace
from unittest import mock

import pytest

from darkforest.reports import medal_table, report
from darkforest.reports.across.sweep import sweeps
from darkforest.reports.across.sweep_section import sweep_blocks
from darkforest.reports.document import TableBlock, text_of
from darkforest.reports.layout import lines_of
from darkforest.tournaments import run
from support.exam_reports import sat
from support.pages import NAME, Page
from support.runs import bot_spec, cli
from support.tables import by_name, printed

pytestmark = pytest.mark.slow

BOTS = ({"name": NAME, "bot": "hunter"}, {"name": "_trader", "bot": "trader"}, "random", "adaptive")


def played(folder, bots=BOTS, **options):
    spec = bot_spec(*bots, deals=6)
    return run(spec | {"options": spec["options"] | options}, folder / str(options), workers=1).out


@pytest.fixture(scope="module")
def costs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("costs")
    return {cost: played(folder, strike_cost=cost) for cost in (100, 5, 20)}


def tables(sweep):
    blocks = [block for block in sweep_blocks(sweep) if isinstance(block, TableBlock)]
    return {block.title: [[text_of(cell) for cell in row] for row in block.rows] for block in blocks}


def test_each_value_has_its_own_runs_figures_and_the_default_is_spelt_out(costs):
    assert "strike_cost" not in report(costs[20]).options
    (sweep,) = cli("report", *costs.values(), "--json").json["sweep"]
    assert (sweep["game"], sweep["options"], sweep["headline"]) == (
        "dark-forest@2",
        ["strike_cost"],
        "rating",
    )
    assert [point["values"] for point in sweep["points"]] == [{"strike_cost": cost} for cost in (5, 20, 100)]
    for point in sweep["points"]:
        own = report(costs[point["values"]["strike_cost"]]).agents
        expected = {a.name: {"name": a.name, "value": a.rating, "low": a.low, "high": a.high} for a in own}
        assert {each["name"]: each for each in point["agents"]} == expected
    assert sweep["points"][0]["agents"] != sweep["points"][2]["agents"]


def test_the_terminal_and_the_page_show_the_table_and_the_page_a_chart(costs, tmp_path):
    shown, page = printed("report", *costs.values(), "--html", tmp_path / "p.html"), Page(tmp_path / "p.html")
    own = [by_name(report(costs[cost]).agents)[NAME] for cost in (5, 20, 100)]
    cells = [f"{each.rating:.0f} ±{each.high - each.rating:.0f}" for each in own]
    assert "Rating by strike_cost Agent │ 5 20 100" in shown
    assert f"{NAME} │ {' '.join(cells)}" in shown
    assert [NAME, *cells] in page.rows["head"]
    chart = page.source.partition("Rating of each agent by strike_cost")[2].partition("</svg>")[0]
    assert ">_trader<" in chart
    assert "&lt;script&gt;" in chart
    assert not page.stray_scripts()


def test_two_options_give_a_table_for_each_value_of_one(costs, tmp_path):
    (sweep,) = medal_table([*costs.values(), played(tmp_path, strike_cost=5, rounds=2)]).sweep
    found = tables(sweep)
    assert list(found) == [f"Rating by strike_cost, with rounds = {rounds}" for rounds in (2, 3)]
    assert [row[2:] for row in found["Rating by strike_cost, with rounds = 2"]] == [["-", "-"]] * 4


def test_runs_with_other_agents_or_the_same_options_are_no_sweep(costs, tmp_path):
    other = played(tmp_path, ("hunter", "trader", "random", "hermit"), strike_cost=60)
    again = played(tmp_path, strike_cost=5)
    assert medal_table([costs[5], other, again]).sweep == []


def test_an_exam_is_shown_by_accuracy(tmp_path):
    def reply(agent, number, prompt):
        return f"{'Well, now. ' * 9 * (number < 2)}Answer: B"

    (sweep,) = medal_table(sat(tmp_path / str(n), reply, answer_limit=n) for n in (100, 1000)).sweep
    assert [point.agents[0].value for point in sweep.points] == [0.75, 1]
    assert [cell.split()[0] for cell in tables(sweep)["Accuracy in % by answer_limit"][0]] == [
        "m",
        "75.0",
        "100.0",
    ]


def test_a_provisional_value_is_marked_and_an_unknown_default_is_not_guessed(costs):
    reports = [replace(report(costs[5]), provisional=True), report(costs[20])]
    with mock.patch("darkforest.reports.across.play.installed_game", lambda game: None):
        (sweep,) = sweeps(reports)
    assert [point.values["strike_cost"] for point in sweep.points] == [None, 5]
    assert "provisional at (strike_cost = 5)" in sweep.warnings[0]
    assert [cell.endswith("*") for cell in tables(sweep)["Rating by strike_cost"][0]] == [False, False, True]


def test_many_values_fit_80_columns_and_lose_no_figure(costs):
    first = report(costs[5])
    (sweep,) = sweeps(
        [replace(first, options=first.options | {"strike_cost": cost}) for cost in range(1, 16)]
    )
    lines = lines_of(list(sweep_blocks(sweep)), 80)
    assert max(line.cell_len for line in lines) <= 80
    cell = tables(sweep)["Rating by strike_cost"][0][1]
    assert sum(line.plain.count(cell) for line in lines) == 15
