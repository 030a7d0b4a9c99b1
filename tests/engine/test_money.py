"""Money is written in one way, and no cost reads as free."""

from darkforest.engine.wording import dollars


def test_a_small_cost_keeps_two_digits():
    amounts = (0, 1234.5, 0.3, 0.0011, 0.00072621, 3e-10, None)
    expected = ["$0.00", "$1,234.50", "$0.3000", "$0.0011", "$0.00073", "$0.00000000030", "UNKNOWN"]
    assert list(map(dollars, amounts)) == expected
