"""The settings of a model's requests that a dry run and a receipt both state."""

from typing import Any

from .defaults import DEFAULTED
from .settings import ModelSettings

_REQUEST_SETTINGS = {*DEFAULTED, "api_version", "batch"} - {"max_tokens"}


def request_settings(settings: ModelSettings) -> dict[str, Any]:
    """The settings that shape a request, other than those of sampling."""
    return settings.model_dump(include=_REQUEST_SETTINGS, exclude_none=True)
