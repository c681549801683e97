"""Likeness of meaning, from a small ONNX sentence model. Only `search --semantic` loads this."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from gitmemory.core.base.cache import Damaged, cache_file, digest, with_database
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import MODEL_VARIABLE
from gitmemory.core.matching.reading import read
from gitmemory.core.store.store import Store

try:
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Padding, Tokenizer, Truncation
except ImportError:
    raise UsageError(
        "search by meaning needs the semantic extra: in a clone of gitmemory, pip install '.[semantic]'"
    ) from None

_BATCH, _MOST_TOKENS = 32, 256


class Meaning:
    def __init__(self, store: Store) -> None:
        self._store = store
        name = os.environ.get(MODEL_VARIABLE) or store.policy.model
        self._weights, vocabulary = _model_files(name, store.repository.top)
        try:
            self._session, self._tokenizer = _loaded(self._weights, vocabulary)
        except Exception as error:  # both libraries raise bare exceptions of their own
            raise UsageError(f'the model "{name}" cannot be loaded: {" ".join(str(error).split())[:200]}') from None

    def likeness(self, query: str, texts: list[str]) -> list[float]:
        """The cosine between the query and each text. A text is embedded once, and kept in a cache."""
        claims = [" ".join(read(text).claim.split()) or text for text in texts]
        subject = (str(self._weights), self._weights.stat().st_size)
        place = cache_file(self._store.repository.cache_dir, "vectors", subject)
        vectors = with_database(place, partial(self._vectors, claims))
        return [float(each) for each in vectors @ self._embed([query])[0]] if texts else []

    def _vectors(self, texts: list[str], place: Path | None) -> Any:
        with closing(sqlite3.connect(place or ":memory:", timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, vector BLOB)")
            known = dict(database.execute("SELECT * FROM vectors"))
            fresh = sorted({text for text in texts if digest(text) not in known}, key=lambda text: (len(text), text))
            for start in range(0, len(fresh), _BATCH):
                batch = fresh[start : start + _BATCH]
                rows = {digest(text): vector.tobytes() for text, vector in zip(batch, self._embed(batch), strict=True)}
                known |= rows
                with database:
                    database.executemany("REPLACE INTO vectors VALUES (?, ?)", rows.items())
                if self._store.progress:
                    self._store.progress(start + len(batch), len(fresh))
        try:
            return numpy.array([numpy.frombuffer(known[digest(text)], numpy.float32) for text in texts])
        except ValueError as error:
            raise Damaged(str(error)) from error

    def _embed(self, texts: list[str]) -> Any:
        encoded = self._tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        mask = numpy.array([each.attention_mask for each in encoded], numpy.int64)
        ids = numpy.array([each.ids for each in encoded], numpy.int64)
        offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        states = self._session.run(None, {each.name: offered[each.name] for each in self._session.get_inputs()})[0]
        pooled = (states * mask[:, :, None]).sum(axis=1) if states.ndim == 3 else states
        return (pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True)).astype(numpy.float32)


@lru_cache(maxsize=1)
def _loaded(weights: Path, vocabulary: Path) -> tuple[Any, Any]:
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.truncation, tokenizer.padding = Truncation(max_length=_MOST_TOKENS), Padding()
    return onnxruntime.InferenceSession(str(weights), providers=["CPUExecutionProvider"]), tokenizer.compile()


def _model_files(name: str, root: Path) -> tuple[Path, Path]:
    """The weights and the tokenizer, from a folder or else from the Hugging Face hub. A download happens once."""
    folder = root / Path(name).expanduser()
    remedy = f"set {MODEL_VARIABLE} to a folder with model.onnx and tokenizer.json"
    if folder.is_dir():
        weights = next(
            (place for place in (folder / "model.onnx", folder / "onnx/model.onnx") if place.is_file()), None
        )
        if not weights or not (folder / "tokenizer.json").is_file():
            raise UsageError(f"{name} holds no sentence model; {remedy}")
        return weights, folder / "tokenizer.json"
    for is_offline in (True, False):
        try:
            found = [
                hf_hub_download(name, file, local_files_only=is_offline)
                for file in ("onnx/model.onnx", "tokenizer.json")
            ]
            return Path(str(found[0])), Path(str(found[1]))
        except Exception:  # the hub's client raises its transport's errors as well as its own
            continue
    raise UsageError(f'the model "{name}" is no folder, and could not be fetched from the Hugging Face hub; {remedy}')
