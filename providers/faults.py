"""Say what a response that is no completion means, and whether and when to try again."""

import random
import re
import time
from collections.abc import Mapping
from typing import Any

from .bodies import at, count_at, parse, text_at, whole
from .errors import StopKind
from .hosts import origin
from .keys import Secrets, key_variable, scrub
from .messages import Failure
from .overflows import what_does_not_fit
from .settings import ModelSettings

FIRST_DELAY_S = 0.5
LONGEST_DELAY_S = 30.0
LONGEST_PAUSE_S = 40.0
LONGEST_RETRY_AFTER_S = 120.0
KEPT_OF_AN_ERROR = 16_384  # characters
_SEARCHED = 32_768  # characters of an error

# Causes that concern a whole batch, and so say nothing about any one prompt in it.
OF_A_BATCH = frozenset(
    {
        "batch_abandoned",
        "batch_cancelled",
        "batch_expired",
        "batch_failed",
        "batch_no_result",
        "batch_not_created",
        "batch_too_large",
    }
)

# Causes that count as the model's answer. Those in neither table are outages, and are retried.
ANSWERS: Mapping[str, Failure] = {
    "context_exceeded": "over_budget",
    "filtered": "refusal",
}
# Causes that neither waiting nor sending again can mend.
STOPS: Mapping[str, StopKind] = {
    **dict.fromkeys(("bad_key", "quota", "account_limited", "request_too_large"), StopKind.REFUSED),
    **dict.fromkeys(("unknown_model", "not_found", "redirect"), StopKind.REJECTED),
    **dict.fromkeys(("rejected", "cap_too_large", "schema_refused"), StopKind.REJECTED),
    **dict.fromkeys(("key_in_reply", "no_file_handles"), StopKind.SETUP),
    "too_large": StopKind.REPLY_SIZE,
}

# Gemini words a per-minute limit as "exceeded your current quota", so the word alone decides nothing.
_QUOTA = re.compile(
    r"insufficient_quota|billing_error|billing_hard_limit|credit.balance|spend_limit|api usage limits|"
    r'"quotaid":\s*"\w*perday'
)
_KEY = re.compile(r"api_key_invalid|invalid_api_key|authentication_error|api key (not valid|expired)")
_OVERLOADED = re.compile(r"overloaded|high demand|server (is )?busy")
_POLICY = re.compile(
    r"\b(bio_policy|cyber_policy|misalignment_policy_violation)\b|blocked by content filtering|"
    r"content exists risk|data_inspection_failed|unsafe or sensitive content|responsibleaipolicyviolation"
)
_FILTER = re.compile(r"content_filter(ed)?\b|content_policy|requires moderation|input was flagged")
# OpenAI gives the code invalid_prompt to a prompt that it blocks, and OpenRouter to any request that is not valid.
_BLOCKED = re.compile(r"invalid prompt: |flagged|polic(y|ies)|safety reasons")
_SCHEMA = re.compile(r"response_format|json.?schema|json.(object|mode)|output_config.format|\bschemas?\b")
_RESPONSES_ONLY = re.compile(
    r"only (supported|available) (in|via|with|through) (the )?/?(v1/)?responses|use the responses api|"
    r"not supported in the v1/chat/completions|chatcompletion operation does not work"
)
_MODEL = re.compile(
    r"model_not_found|not a valid model|invalid model|unknown model|"
    r"model.{0,200}(not found|not exist)|\"model: "
)


def cause_of(status: int, text: str, body: Any, headers: Mapping[str, str] | None = None) -> str:
    if 200 <= status < 300:
        error = _error_in(body)
        if not error:
            return "no_completion"
        # Only the error is searched, since the rest may be the model's own words.
        places = ((), ("type",), ("code",), ("message",), ("metadata", "raw"), ("metadata", "limit_source"))
        words = " ".join(text_at(error, *place) or "" for place in places)
        return _named(count_at(error, "code") or 0, words.lower()) or "error_in_200"
    if 300 <= status < 400:
        return "redirect"
    if status == 402 and "retry-after" in (headers or {}):
        return "rate_limit"
    return _named(status, words_of(text, body)) or "server_error"


def words_of(text: str, body: Any) -> str:
    """An error in lower case. Some servers write ">" and quotation marks as escapes, so it is given decoded too."""
    return f"{_message(body) or ''} {text}"[:_SEARCHED].lower()


def is_turned_away(status: int, body: Any) -> bool:
    """Whether the server did no work. A 408 or a bare 503 may come from a gateway that lost a model still at work."""
    if status == 503:
        return _OVERLOADED.search((_message(body) or "")[:_SEARCHED].lower()) is not None
    return status == 529 or (300 <= status < 500 and status != 408)


def _error_in(body: Any) -> Any:
    return at(body, "error") or at(body, "choices", 0, "error")


def _named(status: int, words: str) -> str | None:
    # A gateway may pass a policy's verdict on under any status.
    if _POLICY.search(words):
        return "filtered"
    if status >= 500:
        # Ollama's answer to a schema that it cannot compile.
        return "schema_refused" if "invalid json schema" in words else None
    # OpenRouter holds credit for the calls in flight, and frees it when they end.
    if "in_flight_budget" in words:
        return "rate_limit"
    if status == 402 or _QUOTA.search(words):
        return "quota"
    # One request is larger than a whole minute's allowance, so no wait would let it through.
    if "request too large for" in words:
        return "request_too_large"
    if status == 429 or "rate_limit" in words:
        return "rate_limit"
    if status == 401 or _KEY.search(words):
        return "bad_key"
    if cause := what_does_not_fit(words):
        return cause
    if status == 413:
        return "request_too_large"
    if _FILTER.search(words) or ("invalid_prompt" in words and _BLOCKED.search(words)):
        return "filtered"
    if _MODEL.search(words):
        return "unknown_model"
    if status < 400 or status in (408, 409, 425):
        return None
    if status in (403, 404):
        return "bad_key" if status == 403 else "not_found"
    return "schema_refused" if _SCHEMA.search(words) else "rejected"


def _message(body: Any) -> str | None:
    places = (("error", "message"), ("choices", 0, "error", "message"), ("error",), ("message",), ("detail",))
    message = next((found for place in places if (found := text_at(body, *place))), None)
    # OpenRouter says only "Provider returned error", and quotes that provider's response beside it.
    if raw := text_at(_error_in(body), "metadata", "raw"):
        return f"{message or 'error'}: {text_at(parse(raw), 'error', 'message') or raw}"
    return message


def scrubbed_error_text(words: str, secrets: Secrets) -> str:
    text = scrub(whole(words[:KEPT_OF_AN_ERROR]), secrets)
    return error_text(text, parse(text))


def error_text(text: str, body: Any) -> str:
    """The server's own words, as one printable line."""
    message = _message(body) or text
    return " ".join("".join(c if c.isprintable() else " " for c in message[:400]).split())


def explain(settings: ModelSettings, cause: str, status: int | None, detail: str) -> str:
    """What happened, the remedy, and what the server said."""
    variable = " and ".join(filter(None, (key_variable(settings), *(settings.headers_env or {}).values())))
    problem = _setting_asked_for(settings, cause, detail) or {
        "bad_key": f"the key was refused. Check {variable} and its access to this model"
        if variable
        else "the server wants a key. Name the environment variable that holds it in api_key_env",
        "quota": "the quota or credit is used up. Raise it with the provider",
        "unknown_model": "the server has no such model. Check its name",
        "not_found": 'the server has no such route. Check base_url, which often ends in "/v1"',
        "redirect": "the server redirects, which is never followed. Set base_url to the final address",
        "account_limited": "the provider has limited or disabled this account. Ask it to restore access",
        "rejected": "the request was rejected. Correct the setting named, or try structured = false",
        "schema_refused": f"the server refuses the format asked of the reply. {_plainer_format(settings)}",
        "cap_too_large": "the cap on a reply is more than the model allows. Set a lower max_tokens",
        "request_too_large": "the request is larger than the server, a proxy or the account's tokens a minute "
        "allow. Raise that limit",
        "key_in_reply": "the reply holds text that is also in the key or in a header's value, and that cannot be "
        f"stored. Give {variable or 'its variable'} a random value, or EMPTY if the server checks none",
        "provider_fault": "the provider ended the reply for a reason of its own. Run again later",
        "unreachable": "the server cannot be reached. Start it, or check base_url and the network",
        "no_file_handles": "this machine has too few file handles for another connection. "
        "Raise the limit with `ulimit -n`, or lower --concurrency",
        "timeout": "the server does not answer in time. Check it, or raise timeout_s (--timeout-s)",
        "rate_limit": "the rate limit outlasted the retries. Wait, or set requests_per_minute",
        "too_large": "the reply is too large. Raise max_reply_bytes (--max-reply-bytes)",
        "no_batch_api": "the server has no batch API. Check base_url, or remove batch",
        "batch_expired": "the batch expired before this request had its turn. Run again later",
        "batch_cancelled": "the batch was cancelled at the provider. To ask for the rest, run again",
        "batch_no_result": "the batch ended without a result for this request. To ask for it anew, run again",
        "batch_failed": "the provider would not run the batch, and billed nothing. Correct what it names",
        "batch_too_large": "the account's queue of batches has no room for even one request. "
        "Wait for its other batches to end, or raise that limit",
    }.get(cause, "the server gave no completion. Check that it is working, and run again")
    said = ": ".join(
        part for part in (f"HTTP {status}" if status and (detail or status != 200) else "", detail) if part
    )
    return f"{settings.model} at {origin(settings.url)}: {problem}." + (f" ({said})" if said else "")


def _plainer_format(settings: ModelSettings) -> str:
    if settings.json_mode:
        return "Replace json_mode with structured = false (--no-schema)"
    if "json_mode" in settings.adapter.own_settings:
        return (
            "Set json_mode = true (--json-mode), or if it refuses that too, structured = false (--no-schema)"
        )
    return "Set structured = false (--no-schema)"


def _setting_asked_for(settings: ModelSettings, cause: str, detail: str) -> str | None:
    """The remedy, if the server's words ask for another route or field than was used."""
    if STOPS.get(cause) is not StopKind.REJECTED or settings.api != "openai":
        return None
    if _RESPONSES_ONLY.search(detail.lower()) and "responses_api" in settings.adapter.own_settings:
        return "this model takes no chat completions. For the Responses API, set responses_api = true (--responses-api)"
    if "use 'max_completion_tokens' instead" in detail.lower():
        cap = settings.max_tokens
        return (
            'the server wants the cap under its newer name. At Azure, name the model "azure:DEPLOYMENT"; '
            f"elsewhere set max_tokens = {cap} and extra = {{ max_completion_tokens = {cap} }}"
        )
    return None


def retry_delay(retry: int, headers: Mapping[str, str], text: str, *, limited: bool = False) -> float | None:
    """Seconds before retry number `retry`, from 0; None if the server forbids it or asks too long a wait.

    If the server is rate `limited`, the waits are 2, 6, 18 and 40 s, so that four retries outlast a minute.
    """
    asked = _retry_after(headers, text)
    if headers.get("x-should-retry") == "false" or (asked or 0) > LONGEST_RETRY_AFTER_S:
        return None
    if asked is not None:
        return asked * random.uniform(1, 1.1)
    if limited:
        return min(4 * FIRST_DELAY_S * 3 ** min(retry, 16), LONGEST_PAUSE_S) * random.uniform(1, 1.1)
    return min(FIRST_DELAY_S * 2 ** min(retry, 16), LONGEST_DELAY_S) * random.uniform(0.5, 1)


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    if date := headers.get("retry-after"):
        from email.utils import parsedate_to_datetime

        try:
            return max(0.0, parsedate_to_datetime(date).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None
    gemini = re.search(r'"retryDelay":\s*"(\d+(\.\d+)?)s"', text)
    return float(gemini[1]) if gemini else None
