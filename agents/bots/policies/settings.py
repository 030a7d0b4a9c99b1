"""The settings of each family, with the values among which a search chooses.

A setting named `_from` or `_until` is a stage: the round, scaled so that every match has 12. A *lead* is how far a
rival's expected final score is above the bot's own, in percent of the bot's own. A *size* is the length of a list.
With the defaults, a bot does little but grow.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

STAGES = 12
NEVER = STAGES + 1
ANY_LEAD = 1000

_FROM = (*range(1, NEVER), NEVER, NEVER, NEVER)  # repeated, so that a random policy leaves some rules out
_UNTIL = tuple(range(STAGES + 1))
_LEADS = (-ANY_LEAD, -40, -25, -15, -10, -5, 0, 5, 10, 15, 25, 40, 70, ANY_LEAD)
_PERCENTS = (0, 10, 25, 40, 60, 80, 100)
_SIZES = (1, 2, 4, 8)
_FLAG = (0, 1)


def _setting(default: int, choices: Sequence[int]) -> Any:
    return field(default=default, metadata={"choices": tuple(choices)})


@dataclass(frozen=True)
class Tactics:
    """When to defend and whom to attack. Both games have these."""

    # An alarm is a scan that the bot noticed, or a strike that missed it.
    arm_from: int = _setting(NEVER, _FROM)
    arm_alarmed_from: int = _setting(NEVER, _FROM)
    arm_after_hit_from: int = _setting(NEVER, _FROM)  # once a strike has hit any seat
    hide_exposed_from: int = _setting(1, _FROM)
    hide_alarmed_from: int = _setting(NEVER, _FROM)
    hide_alarmed_size: int = _setting(4, _SIZES)  # of the shortest list for the bot
    hide_alarmed_wait: int = _setting(0, _FLAG)  # a round later, when a strike may already be paid for
    # The bot is seen when some rival's list for it has at most this size.
    arm_seen_from: int = _setting(NEVER, _FROM)
    arm_seen_size: int = _setting(1, _SIZES)
    hide_seen_from: int = _setting(NEVER, _FROM)
    hide_seen_size: int = _setting(1, _SIZES)
    # Being seen is no worry while some rival has a greater lead than this, and so is the better target.
    worry_lead: int = _setting(ANY_LEAD, _LEADS)
    hide_once_at: int = _setting(NEVER, _FROM)
    hide_until: int = _setting(STAGES, _UNTIL[6:])
    hide_when_armed: int = _setting(0, _FLAG)

    # Each is a reason to scan a rival: any rival, one that leads, one that is nearly located, or an aggressor.
    hunt_from: int = _setting(NEVER, _FROM)
    hunt_leader_from: int = _setting(NEVER, _FROM)
    hunt_leader_lead: int = _setting(15, _LEADS[4:-1])
    hunt_near_from: int = _setting(NEVER, _FROM)
    hunt_hostile_from: int = _setting(NEVER, _FROM)
    hunt_least_lead: int = _setting(-ANY_LEAD, _LEADS[:-3])  # a poorer rival is left alone
    hunt_armed: int = _setting(0, _FLAG)
    hunt_for_fee: int = _setting(0, _FLAG)  # scan even when only a claim can still follow
    rescan_age: int = _setting(3, (1, 2, 3, 5, NEVER))  # of a report on a located rival, in rounds
    nearness: int = _setting(10, (0, 3, 10, 30))  # the lead that one halving of a target's list is worth
    scan_first_from: int = _setting(NEVER, _FROM)  # before trading
    betray_from: int = _setting(1, _FROM)  # attack partners in a pact

    strike_from: int = _setting(NEVER, _FROM)
    strike_margin: int = _setting(2, (-10, -4, -1, 0, 1, 2, 4, 7, 12, 20))  # in percent of standing
    armed_unseen: int = _setting(10, _PERCENTS)  # the chance that a rival is armed, if it is not located
    armed_located: int = _setting(40, _PERCENTS)
    arming_rate: int = _setting(10, _PERCENTS)  # in each round since a scan showed it unarmed
    flight: int = _setting(80, _PERCENTS)  # the chance that a rival hides once it is exposed
    claim_trust: int = _setting(60, _PERCENTS)
    # How standing is judged: see `Beliefs.prospects` and `TacticalBot.standing`.
    momentum: int = _setting(40, _PERCENTS)
    ambition: int = _setting(60, _PERCENTS)
    uncertainty: int = _setting(15, (4, 8, 15, 30, 60))

    expose_from: int = _setting(STAGES, _FROM)
    expose_size: int = _setting(1, _SIZES[:2])
    expose_lead: int = _setting(-ANY_LEAD, _LEADS)
    expose_first_from: int = _setting(STAGES, _FROM)  # before scanning and trading


@dataclass(frozen=True)
class ForestSettings(Tactics):
    """Dark Forest's trade. A trade is refused, or not offered, if it would leave the partner too great a lead."""

    accept_from: int = _setting(1, _FROM)
    accept_until: int = _setting(0, _UNTIL)
    accept_price: int = _setting(0, (0, 0, 1, 5, 10, 15, 20))
    accept_lead: int = _setting(0, _LEADS)
    offer_from: int = _setting(1, _FROM[:10])
    offer_until: int = _setting(0, _UNTIL[:-1])
    offer_lead: int = _setting(0, _LEADS)
    offer_first: int = _setting(0, _FLAG)  # before accepting
    offer_twice: int = _setting(0, _FLAG)  # to a rival that has yet to answer the last offer
    # A stranger has neither traded nor made the bot an offer.
    stranger_until: int = _setting(0, _UNTIL[:-1])
    stranger_rate: int = _setting(100, _PERCENTS)
    # Refusals in a row, after which a rival gets no more offers.
    patience: int = _setting(1, (1, 2, 3, NEVER))
    loyalty: int = _setting(10, (-30, 0, 10, 30, 100))  # the lead that is forgiven in a past partner
    price: int = _setting(0, (0, 2, 5, 8, 11, 15, 20))
    raise_price: int = _setting(0, (0, 5, 10, 20))  # after each refusal
    peace: int = _setting(1, _FLAG)

    # A table is busy after this many trades between rivals, or once this many rivals have traded or made offers.
    # To refuse trade is then to fall behind, so the settings below take the place of those above.
    busy_trades: int = _setting(NEVER, (1, 2, 3, 5, NEVER))
    busy_traders: int = _setting(NEVER, (1, 2, 3, NEVER))
    busy_lead: int = _setting(ANY_LEAD, _LEADS[6:])
    busy_offer_until: int = _setting(10, _UNTIL[4:-1])
    busy_offer_first: int = _setting(1, _FLAG)
    busy_price: int = _setting(0, (0, 2, 5, 8, 11, 15, 20))
    busy_patience: int = _setting(2, (1, 2, 3, NEVER))
    busy_arm_from: int = _setting(6, _FROM[2:-2])
    busy_attack_from: int = _setting(9, _FROM[2:-2])
    busy_armed: int = _setting(60, _PERCENTS)


_ASKS = (0, 15, 25, 36, 43, 50, 58, 65, 72, 86, 100)
_MARGINS = (-20, -10, -5, 0, 5, 10, 20, 40, ANY_LEAD)


@dataclass(frozen=True)
class ContactSettings(Tactics):
    """First Contact's trade: how the bot speaks, and how it listens."""

    offer_until: int = _setting(0, (0, *_UNTIL[5:]))
    offer_poorest: int = _setting(1, _FLAG)  # even when it would declare the poorest cargo
    offer_when_hiding: int = _setting(1, _FLAG)
    peace: int = _setting(1, _FLAG)
    # The chance of each lie, by the true cargo and the declared one.
    low_as_high: int = _setting(0, (0, *_PERCENTS))
    low_as_mid: int = _setting(0, (0, *_PERCENTS))
    mid_as_high: int = _setting(0, (0, *_PERCENTS))
    caution: int = _setting(0, _PERCENTS)  # the fall in those chances towards a rival that has challenged
    # In percent of the declared value.
    ask_low: int = _setting(0, (0, 50, 100))
    ask_mid: int = _setting(50, _ASKS)
    ask_high: int = _setting(58, _ASKS)
    # Added for each offer that the rival took, less each that it did not.
    haggle: int = _setting(0, (0, 3, 7, 15))
    # What draws an offer to a rival, against a draw from 0 to 19.
    favour_weak: int = _setting(0, (-25, 0, 25, 60, 150, 400))  # in percent of its lead
    favour_buyer: int = _setting(5, (-10, 0, 5, 10, 20, 50))
    favour_seller: int = _setting(0, (-20, -5, 0, 5, 20, 50))
    # For each halving that its list for the bot has left.
    favour_unaware: int = _setting(0, (-10, -3, 0, 3, 10))

    answer_until: int = _setting(0, (0, *_UNTIL[6:], STAGES, STAGES))
    # The chance that a stranger overstates, when it can.
    doubt: int = _setting(25, (0, 5, 10, 25, 40, 60, 80))
    use_reading: int = _setting(1, _FLAG)
    use_counting: int = _setting(1, _FLAG)
    reputation: int = _setting(40, _PERCENTS)  # the weight of each piece of evidence, against 1 for `doubt`
    heed_reading: int = _setting(0, _FLAG)  # ignore every offer whose reading differs from its declaration
    # In tenths of tech, above what growing would give.
    accept_margin: int = _setting(0, _MARGINS)
    challenge_margin: int = _setting(0, _MARGINS)
    envy: int = _setting(10, _PERCENTS[:5])  # what the seller's gain counts against the bot's own
    envy_leader: int = _setting(0, _PERCENTS)  # and further, if the seller leads
