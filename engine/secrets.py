"""How a game declares its secrets: what the leak test may change, who knows it, and what releases it.

A declaration never sees the audience of an event. If it did, an event sent to the wrong seat would
release the very secret that it leaks.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

DrawName = tuple[str | int, ...]


class Turn(NamedTuple):
    """The orders that a game took at once, and what it did until it next asked. Turn 0 is the set-up."""

    orders: Mapping[int, Any]  # by seat, as the game received them
    events: Sequence[tuple[str, Mapping[str, Any]]]  # the kind and data of each
    state: Mapping[str, Any]  # the newest report to the referee


class Twins(NamedTuple):
    """Two matches that differ in one secret, up to and including the turn that was just played."""

    base: Sequence[Turn]
    twin: Sequence[Turn]
    knowing: frozenset[int]  # the seats that knew the secret before this turn
    draw: DrawName  # the name of the changed draw; empty if an order was changed


# The kind of event that makes a secret public, or a function that names the seats that may know by now.
Until = str | Callable[[Twins], Iterable[int]] | None


def _nobody(*_: Any) -> Iterable[int]:
    return ()


def _always(*_: Any) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class Secret:
    """One kind of secret. Declare it with one of the static methods."""

    name: str
    arises: Callable[[Mapping[str, Any], int], bool] = field(default=_always, kw_only=True)

    def only_if(self, arises: Callable[[Mapping[str, Any], int], bool]) -> Self:
        """For a secret that some settings rule out. `arises` is given the options and the number of seats."""
        return replace(self, arises=arises)

    @staticmethod
    def draw(
        purpose: str, *, known_to: Callable[..., Iterable[int]] = _nobody, until: Until = None
    ) -> "Secret":
        """The draws and cards whose name starts with `purpose`. `known_to` is given the rest of the name.

        For `chance.below(6, "die", seat)`: `Secret.draw("die", known_to=lambda seat: [seat], until="reveal")`
        """
        return SecretDraw(purpose, known_to, until)

    @staticmethod
    def roles(purpose: str, *, until: Callable[[Twins], Iterable[int]]) -> "Secret":
        """A draw that decides which seats are asked, and for what. Nobody knows it until `until` says so.

        The comparison goes on while the seats that know give other orders, so `until` must also name the
        seats to which the effects of those orders show. Both matches must take the same turns until then.
        """
        return SecretDraw(purpose, _nobody, until, decides_requests=True)

    @staticmethod
    def order(
        name: str,
        *,
        when: Callable[[Any], bool] = _always,
        fields: Sequence[str] = (),
        known_to: Callable[[Any], Iterable[int]] = _nobody,
        until: Until = None,
    ) -> "Secret":
        """Which order a seat gave, among those for which `when` holds.

        With `fields`, only those change; without, all but the speech. The seat that gave the order knows
        it, and so do the seats that `known_to` names for the order or for its replacement.
        """
        return SecretOrder(name, known_to, until, when, (fields,) if isinstance(fields, str) else fields)

    @staticmethod
    def public(purpose: str) -> "Secret":
        """Draws that every seat may know at once, so that there is nothing to test."""
        return PublicDraw(purpose)

    @staticmethod
    def unknown(name: str) -> "Secret":
        """Something hidden, such as the draws of that purpose, of which the game cannot say who may know it.

        Nothing can be compared for it, so the leak test reports the game as not tested.
        """
        return UnknownSecret(name)


@dataclass(frozen=True, slots=True)
class PublicDraw(Secret):
    pass


@dataclass(frozen=True, slots=True)
class UnknownSecret(Secret):
    pass


@dataclass(frozen=True, slots=True)
class SecretDraw(Secret):
    known_to: Callable[..., Iterable[int]]
    until: Until
    decides_requests: bool = False


@dataclass(frozen=True, slots=True)
class SecretOrder(Secret):
    known_to: Callable[[Any], Iterable[int]]
    until: Until
    when: Callable[[Any], bool]
    fields: Sequence[str]


def unknown_secrets(secrets: Iterable[Secret], options: Mapping[str, Any], seats: int) -> list[str]:
    """The names of those that arise under these settings, and that the leak test cannot test."""
    return [each.name for each in secrets if isinstance(each, UnknownSecret) and each.arises(options, seats)]
