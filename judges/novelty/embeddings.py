"""Sentence embeddings for focus and for distance from the crowd. Nothing is loaded unless a judge asks for it.

A text's vector depends on that text alone: every window runs by itself, without padding, and none is dropped.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine import InputError
from ...engine.activity import step

Vector = NDArray[np.float64]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# sentence-transformers gives all-MiniLM-L6-v2 256 tokens at most, two of which mark the ends.
WINDOW = 254

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_REMEDY = f"Name a folder with model.onnx and {_TOKENIZER}, or a model on the hub, such as {DEFAULT_MODEL}."
# Cosines differ between processors in about the seventh place.
_PLACES = 4


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"embeddings need {name}, which is not installed. In darkforest's source folder, run: "
            "pip install '.[embeddings]'. Novelty is also scored without them."
        ) from None


def _files(source: str, folder: Path) -> tuple[Path, Path]:
    path = folder / (Path(source).expanduser() if source.startswith("~/") else source)
    if path.is_dir():
        model = next((path / name for name in _MODEL_FILES if (path / name).is_file()), None)
        if model is None or not (path / _TOKENIZER).is_file():
            raise InputError(f"{path}: has no {_TOKENIZER if model else 'model.onnx'}. {_REMEDY}")
        return model, path / _TOKENIZER
    # A mistyped path such as models/minlm must not be sent to the hub as a name.
    if not _HUB_NAME.fullmatch(source) or path.parent.is_dir():
        raise InputError(f"{path}: is not a folder. {_REMEDY}")
    download = _library("huggingface_hub").hf_hub_download
    try:
        return Path(download(source, _MODEL_FILES[0])), Path(download(source, _TOKENIZER))
    except Exception as error:  # The client's errors share no base, and their text may hold a signed address.
        raise InputError(
            f"{source}: is no folder, and the model hub did not give its {_MODEL_FILES[0]} and {_TOKENIZER} "
            f"({type(error).__name__}). Check the name and the connection. {_REMEDY}"
        ) from None


def _sha256(path: Path) -> str:
    """Not BLAKE3, so that it can be compared with the hash that the hub shows."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Semantics:
    def __init__(self, source: str = DEFAULT_MODEL, folder: Path = Path()) -> None:
        """`source` is a folder, relative to `folder`, or else a name on the hub. Raises InputError."""
        runtime, tokenizers = _library("onnxruntime"), _library("tokenizers")
        with step(f"Fetching {source}"):
            model, tokenizer = _files(source, folder)
        self._vectors: dict[str, Vector | None] = {}
        try:
            self.model_hash = _sha256(model)
            self.name = f"model sha256:{self.model_hash}, tokenizer sha256:{_sha256(tokenizer)}"
            # The published tokenizer cuts and pads every text to 128 tokens.
            rules = json.loads(tokenizer.read_bytes()) | {"truncation": None, "padding": None}
            loaded = tokenizers.Tokenizer.from_str(json.dumps(rules))
            self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded  # from release 1.0
            self._start, self._end = self._tokenizer.encode("").ids
            self._session = runtime.InferenceSession(str(model), providers=["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._summed([self._end] * WINDOW)
        except Exception as error:  # Both libraries raise plain Exceptions.
            raise InputError(
                f"{source}: is not a BERT-style sentence encoder in ONNX ({str(error)[:200]}). {_REMEDY}"
            ) from None

    def _summed(self, tokens: list[int]) -> Vector:
        ids = np.array([[self._start, *tokens, self._end]], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if states.ndim != 3:
            raise ValueError("its first output is not a vector for each token")
        return states[0].sum(axis=0, dtype=np.float64)

    def embed(self, text: str) -> Vector | None:
        """The mean over all tokens, at length 1. None for a text without any."""
        if text not in self._vectors:
            whole = text.encode(errors="replace").decode()
            tokens: list[int] = self._tokenizer.encode(whole, add_special_tokens=False).ids
            # Windows of equal size, so that the last few words are not read out of all context.
            count = -(-len(tokens) // WINDOW)
            windows = (
                tokens[len(tokens) * n // count : len(tokens) * (n + 1) // count] for n in range(count)
            )
            self._vectors[text] = _unit([self._summed(window) for window in windows])
        return self._vectors[text]

    def measure(self, prompt: str, answer: str, crowd: Sequence[str]) -> dict[str, float | str]:
        """A judgment's details. `crowd` is the other models' answers. What has no value is left out.

        Focus is the answer's cosine with the prompt. Distance is 1 less its cosine with the crowd's mean.
        """
        own = self.embed(answer)
        focus = _cosine(own, self.embed(prompt))
        likeness = _cosine(own, _unit([self.embed(text) for text in crowd]))
        found = {"semantic_focus": focus, "semantic_distance": None if likeness is None else 1 - likeness}
        known = {key: round(value, _PLACES) for key, value in found.items() if value is not None}
        return {**known, "semantic_model": self.model_hash}


def _unit(vectors: Sequence[Vector | None]) -> Vector | None:
    total = np.sum([each for each in vectors if each is not None], axis=0)
    length = float(np.linalg.norm(total))
    return total / length if 0 < length < np.inf else None


def _cosine(one: Vector | None, other: Vector | None) -> float | None:
    return None if one is None or other is None else float(one @ other)
