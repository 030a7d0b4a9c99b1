"""A text option may be given as a file: `rulebook_file = "rules.md"` stands for `rulebook` with that file's text.

The run then holds the text itself, and no longer depends on the file.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from ..engine import Game, InputError, TextOption
from .userfiles import read_text
from .validation import Where, refusal

_MAX_BYTES = 2**20
_FILE_NAME = re.compile(r".{1,300}\.(md|markdown|txt|rst)", re.IGNORECASE)


def with_option_files(data: Mapping[str, Any], game: Game, where: Where, folder: Path) -> Mapping[str, Any]:
    """A spec as it was written, with those files read in. Their paths are relative to `folder`."""
    if not isinstance(data.get("options"), Mapping):
        return data
    options = dict(cast(Mapping[str, Any], data["options"]))
    for name, option in game.options.items():
        key = f"{name}_file"
        if not isinstance(option, TextOption) or key in game.options:
            continue
        if key in options:
            try:
                if name in options:
                    raise InputError(f"{name} is given too. Leave out one of them.")
                options[name] = _text_in(options.pop(key), folder, option)
            except InputError as error:
                raise refusal(where, ("options", key), str(error)) from None
        elif not (option.choices or option.pattern) and _FILE_NAME.fullmatch(str(options.get(name))):
            raise refusal(
                where, ("options", name), f"is the text itself, and not a path. For a file, write {key}."
            )
    return {**data, "options": options}


def _text_in(given: Any, folder: Path, option: TextOption) -> str:
    if not isinstance(given, str | os.PathLike) or "\0" in (written := str(cast(object, given))):
        raise InputError("must be the path of a text file.")
    path = folder / written
    # The same words are the same rules, whichever line endings their editor saved.
    text = "\n".join(read_text(path, _MAX_BYTES).splitlines()).strip()
    if not text:
        raise InputError(f"{path}: is empty. Write the text in it, or leave the option out.")
    if len(text) > option.limit:
        raise InputError(
            f"{path}: has {len(text):,} characters, and the limit is {option.limit:,}. Shorten it."
        )
    return text
