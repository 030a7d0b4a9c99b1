"""OpenAI's batch files, as rows of a table of answers or prompts. `custom_id` is the prompt's id."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...inputs.import_cells import ImportCells
from ...inputs.nested import at_path
from .messages import fields_of, listed, picked, prompt_of, text_of
from .source import Source


def is_output(first: Mapping[str, Any]) -> bool:
    """A table of answers that was made from a batch may keep these headings, but it names the model."""
    is_call = isinstance(first.get("response"), dict) or isinstance(first.get("error"), dict)
    return "custom_id" in first and is_call and "model" not in first


def is_input(first: Mapping[str, Any]) -> bool:
    return "custom_id" in first and isinstance(first.get("body"), dict)


def prompts(source: Source, path: Path) -> Iterator[ImportCells]:
    for row in source.rows(path, ["custom_id", "body"]):
        body = fields_of(row.get("body"))
        prompt = prompt_of(row, body.get("messages") or body.get("input") or body.get("prompt"))
        yield ImportCells(row.place, {"id": row.get("custom_id"), "prompt": prompt})


def answers(source: Source, path: Path) -> Iterator[ImportCells]:
    """From the endpoints for chat completions, completions and responses."""
    for row in source.rows(path, ["custom_id"]):
        body = ImportCells(row.place, fields_of(at_path(row.values, "response.body")))
        status = at_path(row.values, "response.status_code")
        if row.get("error") or body.get("error") or status not in (200, None) or not body.values:
            source.failed_call(row.place)
            continue
        ending = picked(body, chat="choices.0.finish_reason", responses="incomplete_details.reason")
        if ending.get("chat") == "length" or ending.get("responses") == "max_output_tokens":
            source.cut_off(row.place)
        chat = "choices" in body.values
        read, written = ("prompt", "completion") if chat else ("input", "output")
        values = {
            "prompt_id": row.get("custom_id"),
            "model": body.get("model"),
            "answer": _reply(source, body),
        }
        if body.get("usage"):
            values |= picked(
                body, input_tokens=f"usage.{read}_tokens", output_tokens=f"usage.{written}_tokens"
            ).values
        yield ImportCells(row.place, values)


def _reply(source: Source, body: ImportCells) -> str:
    if choices := listed(body.get("choices")):
        if len(choices) > 1:
            source.warn(body.place, "has several choices. The first is imported.")
        choice = fields_of(choices[0])
        message = fields_of(choice.get("message"))
        return text_of(body, message.get("content") or message.get("refusal") or choice.get("text"))
    if "output" not in body.values:
        raise body.error("the response holds no reply. Give the output of a batch that generates text.")
    messages = [item for item in map(fields_of, listed(body.get("output"))) if item.get("type") == "message"]
    # A model may remark on its progress before it answers, and those remarks are not the answer.
    answers = [item for item in messages if item.get("phase") != "commentary"] or messages
    return "\n".join(text_of(body, item.get("content")) for item in answers)
