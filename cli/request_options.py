"""The flags that `run`, `play` and `judge` share for how a model is called and priced."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from ..engine import InputError

# The settings whose flags are not their own names.
FLAG_NAMES = {
    "structured": "no-schema",
    "headers": "header",
    "headers_env": "header-env",
    "stream": "no-stream",
}


def model_flag(help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="For every model that a flag names")


def _settings(
    *,
    base_url: Annotated[str | None, model_flag("A compatible server.")] = None,
    api_key_env: Annotated[str | None, model_flag("The key's variable.", metavar="VARIABLE")] = None,
    price: Annotated[
        str | None, model_flag("USD per million tokens, such as 0.15,0.60.", metavar="IN,OUT")
    ] = None,
    max_tokens: Annotated[int | None, model_flag("The cap on a reply.  [default: 32000]")] = None,
    temperature: Annotated[float | None, model_flag("Without it, the server's own applies.")] = None,
    no_schema: Annotated[bool, model_flag("Send no JSON schema.", "--no-schema")] = False,
    json_mode: Annotated[bool, model_flag("Ask for JSON, but send no schema.", "--json-mode")] = False,
    no_stream: Annotated[bool, model_flag("Ask for whole replies, without a stream.", "--no-stream")] = False,
    header: Annotated[list[str] | None, model_flag("An HTTP header as NAME=VALUE. Repeat it.")] = None,
    header_env: Annotated[
        list[str] | None, model_flag("A secret header as NAME=VARIABLE. Repeat it.", metavar="HEADER")
    ] = None,
    api_version: Annotated[str | None, model_flag("At Azure: the api-version.")] = None,
    responses_api: Annotated[bool, model_flag("Call OpenAI's Responses API.", "--responses-api")] = False,
) -> dict[str, Any]:
    settings = {
        "base_url": base_url,
        "api_key_env": api_key_env,
        "max_tokens": max_tokens,
        "temperature": temperature,
        "headers": _pairs("--header", "NAME=VALUE", header) if header else None,
        "headers_env": _pairs("--header-env", "NAME=VARIABLE", header_env) if header_env else None,
        "api_version": api_version or None,
        "responses_api": responses_api or None,
        "json_mode": json_mode or None,
        "price": None if price is None else _price(price),
        "stream": False if no_stream else None,
        "structured": False if no_schema else None,
    }
    return {name: value for name, value in settings.items() if value is not None}


def with_model_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags of `_settings`. It gets the settings that they stand for as `models`."""
    shared, own = inspect.signature(_settings).parameters, inspect.signature(command).parameters

    @wraps(command)
    def called(**flags: Any) -> None:
        models = _settings(**{name: flags.pop(name) for name in shared})
        command(**flags, models=models)

    # Typer makes a flag of each parameter in the signature.
    parameters = [each for name, each in (*own.items(), *shared.items()) if name != "models"]
    vars(called)["__signature__"] = inspect.Signature(parameters)
    return called


def _price(text: str) -> dict[str, float]:
    try:
        return dict(zip(("input", "output"), map(float, text.split(",")), strict=True))
    except ValueError:
        raise InputError(
            f"--price {text}: write the input and output prices in USD per million tokens, such as 0.15,0.60."
        ) from None


def _pairs(flag: str, form: str, values: list[str]) -> dict[str, str]:
    # No message repeats what was given, since that may be a key.
    if not all("=" in each for each in values):
        raise InputError(f"{flag}: write it as {form}.")
    pairs = {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in values)}
    if len(pairs) < len(values):
        raise InputError(f"{flag} names the same header twice. Give each header once.")
    return pairs
