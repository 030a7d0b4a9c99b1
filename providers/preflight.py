"""Find a broken set-up before play, with requests that cost nothing.

It fails only on evidence. A server without a list of models passes, and so does one like llama.cpp, which
answers to any name.
"""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from . import faults
from .adapters.ollama import tagged
from .bodies import at, list_at, parse, text_at
from .context import loaded_contexts
from .defaults import default_cap
from .errors import SetupError
from .keys import read_access
from .listing import UNLISTED, Listing, read_listing
from .prices import check_budget
from .settings import Limits, ModelSettings
from .transport import Connection, Exchange

_TIMEOUT_S = 15.0
_MAX_BYTES = 16 * 2**20
# Any other failure to get a response means that the server cannot be reached.
_OWN_CAUSES = ("timeout", "no_file_handles")


async def preflight(settings: ModelSettings, limits: Limits) -> None:
    """Raises SetupError for a budget that cannot be held, a bad key or setting, an absent server or model."""
    check_budget(settings, limits)
    check_settings(settings)
    listing = await _reach(settings)
    check_settings(settings, listing)


async def listing_of(settings: ModelSettings) -> Listing:
    """What the server says of the model. A fault is left for `preflight` to report."""
    try:
        check_settings(settings)
        return await _reach(settings)
    except SetupError:
        return UNLISTED


def check_settings(settings: ModelSettings, listing: Listing = UNLISTED) -> None:
    """Raises SetupError for a setting with which the model is known to refuse every call."""
    problem = settings.adapter.unsupported(settings, listing)
    cap, budget = settings.max_tokens or 0, settings.reasoning
    if listing.output_limit and cap > listing.output_limit:
        problem = f"it takes a max_tokens of {listing.output_limit:,} at most. Lower max_tokens"
    elif listing.context_size and cap >= listing.context_size:
        problem = (
            f"a max_tokens of {cap:,} leaves no room for a prompt in its context of "
            f"{listing.context_size:,} tokens. Lower max_tokens, or leave it out"
        )
    elif isinstance(budget, int) and settings.adapter.budget_below_cap and 0 < cap <= budget:
        problem = f"its cap of {cap:,} tokens leaves no room for an answer after reasoning. Lower reasoning"
    if problem:
        raise SetupError(f"{settings.model} would refuse these settings: {problem}.")


def cautions(settings: ModelSettings, listing: Listing) -> Iterator[str]:
    """What the user should know about a model, whose defaults are not filled in yet, before it is first called."""
    cap = default_cap(settings, listing)
    if settings.max_tokens is None and cap.why_lower:
        yield f"replies are capped at {cap.tokens:,} tokens, below the default, because {cap.why_lower}."
    price, is_marked = settings.price, settings.prompt_cache is not False
    if (
        price
        and price.input
        and price.cache_write is None
        and is_marked
        and settings.adapter.bills_cache_writes(settings)
    ):
        yield (
            "its price has no cache_write, so writes to the prompt cache are counted as plain input, although "
            f"they are billed at 1.25 times that. Add cache_write = {1.25 * price.input:g} to its price."
        )
    if listing.is_vllm and settings.structured and settings.reasoning != "none":
        yield (
            "on vLLM a JSON schema keeps a reasoning model from thinking, unless the server was started with "
            "--reasoning-parser. If it was not, and this model reasons, set structured = false."
        )


async def _reach(settings: ModelSettings) -> Listing:
    headers, secrets = read_access(settings)
    adapter = settings.adapter
    connection = Connection(settings.url)

    async def get(route: str) -> Exchange:
        return await connection.exchange(settings.url + route, headers, None, _TIMEOUT_S, _MAX_BYTES)

    def refuse(cause: str, status: int | None, detail: str) -> SetupError:
        return SetupError(
            faults.explain(settings, cause, status, faults.scrubbed_error_text(detail, secrets))
        )

    try:
        got = await get(adapter.free_route(settings))
        if got.status is None:
            raise refuse(got.fault if got.fault in _OWN_CAUSES else "unreachable", None, got.error)
        body = parse(got.text)
        if got.status != 200:
            if cause := _evidence(settings, got, body):
                raise refuse(cause, got.status, got.text)
            if got.status == 404 and adapter.usually_under_v1 and not settings.url.endswith("/v1"):
                nested = await get("/v1/models")
                if nested.status == 200 and at(parse(nested.text), "object") == "list":
                    raise refuse("not_found", 404, f'set base_url = "{settings.url}/v1"')
            return UNLISTED
        if adapter.listing_route(settings) != adapter.free_route(settings):
            return read_listing(settings, parse((await get(adapter.listing_route(settings))).text))
        names = _names(body)
        if names is None or settings.model_id in names:
            return read_listing(settings, body)
        if not settings.hosted and await loaded_contexts(connection, settings, headers) is not None:
            if tagged(settings.model_id) not in map(tagged, names):
                hint = f"{_nearest(settings, names)}; or run: ollama pull {settings.model_id}"
                raise refuse("unknown_model", None, hint)
        elif (settings.hosted and adapter.lists_every_model) or at(body, "data", 0, "owned_by") == "vllm":
            raise refuse("unknown_model", None, _nearest(settings, names))
        return read_listing(settings, body)
    finally:
        await connection.close()


def _evidence(settings: ModelSettings, got: Exchange, body: Any) -> str | None:
    cause = faults.cause_of(got.status or 0, got.text[: faults.KEPT_OF_AN_ERROR], body)
    # A key may be allowed to call a model but not to list models.
    if cause == "bad_key" and "scope" not in got.text.lower() and (settings.hosted or got.status != 403):
        return cause
    if got.status == 404 and settings.hosted and settings.adapter.looks_up_model:
        return "unknown_model"
    return cause if cause in ("redirect", "quota") else None


def _names(body: Any) -> list[str] | None:
    """None if this is no list of models. An Ollama without models gives null for its list."""
    if at(body, "object") == "list" or list_at(body, "data"):
        return [name for model in list_at(body, "data") if (name := text_at(model, "id"))]
    if isinstance(at(body, "models"), list):
        return [name for model in list_at(body, "models") if (name := text_at(model, "name"))]
    return None


def _nearest(settings: ModelSettings, names: list[str]) -> str:
    near = get_close_matches(settings.model_id, names, 1)
    return f'did you mean "{near[0]}"' if near else f"it has {', '.join(names[:5]) or 'none'}"
