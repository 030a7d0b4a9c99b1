"""The flags that `run`, `play` and `judge` share for how a model is called and priced."""

from typing import Annotated, Any

from typer import Option

from ..engine import InputError

BaseUrl = Annotated[str | None, Option(help="For every model: a compatible server.")]
ApiKeyEnv = Annotated[str | None, Option(help="For every model: the key's variable.")]
MaxTokens = Annotated[int | None, Option(help="For every model: the cap on a reply.")]
Temperature = Annotated[float | None, Option(help="For every model.")]
NoSchema = Annotated[bool, Option("--no-schema", help="Send models no JSON schema.")]
Headers = Annotated[
    list[str] | None, Option("--header", help="For a model: an HTTP header as NAME=VALUE. Repeat it.")
]
SecretHeaders = Annotated[
    list[str] | None, Option("--header-env", help="For a model: a secret header as NAME=VARIABLE. Repeat it.")
]
ApiVersion = Annotated[str | None, Option(help="For a model at Azure: the api-version.")]
ResponsesApi = Annotated[bool, Option("--responses-api", help="Call a model by OpenAI's Responses API.")]
JsonMode = Annotated[bool, Option("--json-mode", help="Ask a model for JSON, but send no schema.")]
NoStream = Annotated[bool, Option("--no-stream", help="Ask a model for whole replies, without a stream.")]
Price = Annotated[
    str | None, Option(metavar="IN,OUT", help="For a model: USD per million tokens, such as 0.15,0.60.")
]

# The settings whose flags are not their own names.
FLAG_NAMES = {
    "structured": "no-schema",
    "headers": "header",
    "headers_env": "header-env",
    "stream": "no-stream",
}


def request_settings(
    headers: list[str] | None,
    secret_headers: list[str] | None,
    api_version: str | None,
    responses_api: bool,
    json_mode: bool,
    no_stream: bool,
    no_schema: bool,
    price: str | None,
) -> dict[str, Any]:
    """The model settings for those flags that were given."""
    settings = {
        "headers": _pairs("--header", "NAME=VALUE", headers or []),
        "headers_env": _pairs("--header-env", "NAME=VARIABLE", secret_headers or []),
        "api_version": api_version,
        "responses_api": responses_api,
        "json_mode": json_mode,
        "price": None if price is None else _price(price),
    }
    turned_off = {
        name: False for name, is_off in (("stream", no_stream), ("structured", no_schema)) if is_off
    }
    return {name: value for name, value in settings.items() if value} | turned_off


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
