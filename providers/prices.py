"""What a call costs: by the spec's price, else the provider's own figure, else genai-prices, else unknown.

Nothing here uses the network, and a hosted price is never applied to another server.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from .adapters import PROVIDERS
from .adapters.model_names import has_cache_breakpoints
from .errors import SetupError
from .messages import Usage
from .settings import Limits, ModelSettings, Price

# For a chat template, and for what a provider adds to explain a schema.
_HIDDEN_TOKENS = 256


class Tariff(NamedTuple):
    price: Price
    source: str


class Reservation(NamedTuple):
    """The most that a call can use; None where there is no bound."""

    tokens: int | None
    usd: float | None
    reply_cap: int | None = None

    def advice(self, reserved: float | None, budget: float) -> str:
        """For a stop at a budget most of which one call reserves. A cap cannot change when a run continues."""
        if self.reply_cap is None or (reserved or 0) <= budget / 2:
            return ""
        return (
            f". A call is sent only if the budget covers a reply at its cap of {self.reply_cap:,} tokens, though "
            "only what it uses is spent. To reserve less, give the model a lower max_tokens, in a new "
            "run or judge"
        )


def price_of(settings: ModelSettings) -> Price | None:
    """The price known before any call, for a prompt of ordinary length."""
    found = tariff(settings, 0)
    return found.price if found else None


def tariff(settings: ModelSettings, input_tokens: int) -> Tariff | None:
    """The spec and the price list both give the price of an ordinary call, of which a batch pays a share."""
    found, adapter = _ordinary_tariff(settings, input_tokens), settings.adapter
    if not (found and settings.batch and adapter.batch_rate):
        return found
    keeps_cached = settings.price is not None or adapter.discounts_cache_in_batch(settings)
    return _in_batch(found, adapter.batch_rate, keeps_cached)


@lru_cache(maxsize=256)
def _in_batch(ordinary: Tariff, rate: float, keeps_cached: bool) -> Tariff:
    rates = ordinary.price.model_dump(exclude_none=True, exclude=None if keeps_cached else {"cached"})
    price = Price(**{name: usd * rate for name, usd in rates.items()})
    return Tariff(price, f"{ordinary.source}, batch rate")


def _ordinary_tariff(settings: ModelSettings, input_tokens: int) -> Tariff | None:
    if settings.price:
        return Tariff(settings.price, "spec")
    is_listed = settings.hosted and settings.adapter.has_list_prices
    tiers = _listed(settings.provider, settings.model_id) if is_listed else []
    return next((found for start, found in reversed(tiers) if input_tokens > start), None)


def check_budget(settings: ModelSettings, limits: Limits) -> None:
    """Refuse a run budget that could not be held for this model."""
    dollars = limits.max_cost_usd is not None
    price = price_of(settings) if dollars else None
    if dollars and price is None:
        raise SetupError(
            f"max_cost_usd cannot be held, because the price of {settings.model} is unknown: give "
            "--price IN,OUT or, in a spec or a judge's file, price = { input = ..., output = ... }, "
            "in USD per million tokens (0 for a free model)"
        )
    if settings.max_tokens is None and (limits.max_tokens is not None or (price and price.output)):
        raise SetupError(
            f"the run's budget cannot be held, because replies of {settings.model} have no cap: "
            "give that model max_tokens"
        )


def reserve(settings: ModelSettings, request: bytes) -> tuple[Reservation, Tariff | None]:
    # A token is at least one byte, and the request holds every byte of the prompt and its schema.
    prompt, output = len(request) + _HIDDEN_TOKENS, settings.max_tokens
    found = tariff(settings, prompt)
    usd = None
    if found and (output or not found.price.output):
        dearest = max(found.price.input, found.price.cached or 0, found.price.cache_write or 0)
        usd = (prompt * dearest + (output or 0) * found.price.output) / 1e6
    return Reservation(prompt + output if output else None, usd, output), found


def cost(settings: ModelSettings, usage: Usage, body: Any) -> tuple[float | None, str | None, Price | None]:
    """Dollars, where the figure comes from, and the price behind it."""
    found = tariff(settings, usage.input or 0)
    usd = at_price(found.price, usage) if found else None
    if (usd is None or not settings.price) and (own := _own_figure(settings, body)) is not None:
        return own, "provider", None
    return (usd, found.source, found.price) if found and usd is not None else (None, None, None)


def at_price(price: Price, usage: Usage) -> float | None:
    if not (price.input or price.output or price.cached or price.cache_write):
        return 0.0
    if usage.input is None or usage.output is None:
        return None
    read = min(usage.cached or 0, usage.input) if price.cached is not None else 0
    written = min(usage.cache_write or 0, usage.input - read) if price.cache_write is not None else 0
    cache = read * (price.cached or 0) + written * (price.cache_write or 0)
    return ((usage.input - read - written) * price.input + cache + usage.output * price.output) / 1e6


def _own_figure(settings: ModelSettings, body: Any) -> float | None:
    """The server may be another provider's, as with an "openai:" model at OpenRouter's address."""
    for provider in PROVIDERS.values():
        usd = provider.reported_cost(body)
        if usd is not None and (provider.name == settings.provider or provider.host.serves(settings.url)):
            return usd
    return None


@lru_cache(maxsize=256)
def _listed(provider: str, model: str) -> list[tuple[int, Tariff]]:
    """Prices from the data that genai-prices bundles, each with the prompt length above which it applies."""
    import genai_prices
    from genai_prices.types import TieredPrices

    try:
        seller = PROVIDERS[provider].price_list or provider
        listed = genai_prices.calc_price(genai_prices.Usage(), model, provider_id=seller).model_price
    except LookupError:
        return []
    rates = {
        "input": listed.input_mtok,
        "output": listed.output_mtok,
        "cached": listed.cache_read_mtok,
        "cache_write": listed.cache_write_mtok,
    }
    if rates["input"] is None or rates["output"] is None:
        return []
    tiers: dict[int, dict[str, float]] = {-1: {}}
    for name, rate in rates.items():
        if isinstance(rate, TieredPrices):
            tiers[-1][name] = float(rate.base)
            for tier in rate.tiers:
                tiers.setdefault(tier.start, {})[name] = float(tier.price)
        elif rate is not None:
            tiers[-1][name] = float(rate)
    found: list[tuple[int, Tariff]] = []
    current: dict[str, float] = {}
    for start in sorted(tiers):
        current |= tiers[start]
        usual = {"cache_write": 1.25 * current["input"]} if has_cache_breakpoints(model) else {}
        found.append((start, Tariff(Price(**usual | current), f"genai-prices {genai_prices.__version__}")))
    return found
