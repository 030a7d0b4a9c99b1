"""The methods by which tables have been computed, one for each edition of packets.

A packet must recompute to the figures that it published, so a released method is frozen. Every function whose
result depends on the method takes one as an argument, and only `verify` ever gives it an earlier one. To
correct a figure, add a field here and an edition that sets it.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Method:
    # Agents are compared only on the questions that they share, or on whole deals.
    shared_items: bool
    # Two agents are apart only if an exact paired test agrees with the interval of their difference.
    exact_test: bool
    # A novelty judge counts everywhere as in its own table, which gives a flagged answer no credit.
    novelty_credit: bool
    # No rank is settled where timeouts or outages were many.
    provisional_ranks: bool
    # A judge gives no rank unless it can set two agents against each other.
    ranks_need_rivals: bool = False
    # In a gauntlet a judge ranks only the contestants, as the outcome does.
    judges_skip_references: bool = False
    # An import's questions are resampled in the order of their numbers, and not in one that its random seed gives.
    imports_by_number: bool = False
    # Exams are pooled only if their questions were put in the same way, and imports whatever their longest answer.
    pooled_if_asked_alike: bool = False


METHODS = {1: Method(shared_items=False, exact_test=False, novelty_credit=False, provisional_ranks=False)}
METHODS[2] = Method(shared_items=True, exact_test=True, novelty_credit=True, provisional_ranks=True)
METHODS[3] = replace(METHODS[2], ranks_need_rivals=True)
METHODS[4] = replace(
    METHODS[3], judges_skip_references=True, imports_by_number=True, pooled_if_asked_alike=True
)
EDITION = max(METHODS)
CURRENT = METHODS[EDITION]
# By the format of a run's plan. No release that plays such a run writes an earlier edition, so a packet that
# names one has picked the method that suits it.
EARLIEST_EDITION = {1: 1, 2: 2}
