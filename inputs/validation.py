"""Turn pydantic's findings into messages that name the place and the remedy, and never echo a value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ..engine import InputError
from ..engine.errors import suggest
from .userfiles import Place

M = TypeVar("M", bound=BaseModel)
Where = Callable[[Place], str]


def refusal(where: Where, place: Place, message: str) -> InputError:
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part[:100]}" for part in place)
    return InputError(": ".join(part for part in (where(place), name.lstrip("."), message) if part))


def validated(model: type[M], data: Any, where: Where, place: Place = ()) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes a required one go missing, and the spelling is the better clue.
        findings = sorted(error.errors(), key=lambda finding: finding["type"] != "extra_forbidden")
        lines = [str(refusal(where, (*place, *f["loc"]), _explain(model, f))) for f in findings[:5]]
        raise InputError("\n".join(lines)) from None
    except UnicodeEncodeError:  # pydantic cannot carry a validator's message that quotes a lone surrogate
        raise refusal(where, place, "holds text that is not valid Unicode. Write it in UTF-8.") from None


def _explain(model: type[BaseModel], finding: ErrorDetails) -> str:
    key = str(finding["loc"][-1]) if finding["loc"] else ""
    match finding["type"]:
        case "extra_forbidden" if key.lower() in ("api_key", "apikey", "key", "token"):
            return (
                'keys do not belong in a file. Export the key, and name its variable: api_key_env = "MY_KEY".'
            )
        case "extra_forbidden":
            return f"unknown key. {suggest(key, _model_at(model, finding['loc'][:-1]).model_fields)}"
        case "missing":
            return "is required. Add it."
        case "model_type" | "dict_type":
            return "must be a table."
        case _:
            message = finding["msg"].removeprefix("Value error, ").replace("Input should", "must")
            return message if message.endswith((".", "?")) else f"{message}."


def _model_at(model: type[BaseModel], place: Place) -> type[BaseModel]:
    for part in place:
        if isinstance(part, str) and part in model.model_fields:
            annotation = model.model_fields[part].annotation
            inner = (t for t in (annotation, *get_args(annotation)) if isinstance(t, type))
            model = next((t for t in inner if issubclass(t, BaseModel)), model)
    return model


def kind_of(
    table: Mapping[str, Any],
    kinds: Mapping[str, type[BaseModel]],
    where: Where,
    place: Place,
    needs: str,
    hints: Sequence[str],
) -> str:
    """The one key of `kinds` that `table` has. Failing that, a misspelt key is the likelier fault."""
    found = [kind for kind in kinds if kind in table]
    if len(found) == 1:
        return found[0]
    known = {key for model in kinds.values() for key in model.model_fields}
    for key in table:
        if key not in known:
            raise refusal(where, (*place, key), f"unknown key. {suggest(key, [*kinds, *hints])}")
    raise refusal(where, place, needs)
