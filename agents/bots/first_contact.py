"""The First Contact bots. Their docstrings are shown to users.

The six characters are settings of one policy. They defend and raid alike, and differ in how they speak and listen.
"""

from dataclasses import replace

from .bot import Bot
from .policies.first_contact import ContactPolicy
from .policies.mixture import Mixture
from .policies.settings import ANY_LEAD, STAGES, ContactSettings

_SILENT = ContactSettings(
    arm_alarmed_from=7, hunt_near_from=9, strike_from=9, armed_located=80, expose_from=11
)
_SCEPTIC = replace(_SILENT, offer_until=STAGES, answer_until=STAGES)
_CREDULOUS = replace(
    _SCEPTIC, doubt=0, use_reading=0, use_counting=0, reputation=0, challenge_margin=ANY_LEAD
)


class Honest(ContactPolicy):
    """Declares its true cargo, and believes a declaration unless its own reading contradicts it."""

    settings = replace(_CREDULOUS, heed_reading=1)


class Liar(ContactPolicy):
    """Always declares the richest cargo, and listens as the sceptic does."""

    settings = replace(_SCEPTIC, low_as_high=100, mid_as_high=100)


class Bluffer(ContactPolicy):
    """Passes off 40% of its poorest cargo as the richest, and listens as the sceptic does."""

    settings = replace(_SCEPTIC, low_as_high=40)


class Credulous(ContactPolicy):
    """Declares its true cargo, believes every declaration and never challenges."""

    settings = _CREDULOUS


class Sceptic(ContactPolicy):
    """Declares its true cargo, weighs readings, past cargo and reputations, and challenges likely lies."""

    settings = _SCEPTIC


class Silent(ContactPolicy):
    """Never offers, answers or speaks. It grows, and raids late in the match."""

    settings = _SILENT


class Veteran(Mixture):
    """The reference opponent: draws one of many searched policies for each match. It trades, lies and challenges."""

    family, settings, file = ContactPolicy, ContactSettings, "first-contact.toml"


BOTS: dict[str, type[Bot]] = {
    "honest": Honest,
    "liar": Liar,
    "bluffer": Bluffer,
    "credulous": Credulous,
    "sceptic": Sceptic,
    "silent": Silent,
    "veteran": Veteran,
}
