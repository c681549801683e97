"""Compare texts by meaning, using a small ONNX sentence-embedding model. Only `search --semantic` imports this."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from gitmemory.core.base.cache import DamagedCacheError, hash_text, prepare_cache_file, run_with_database
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import MODEL_VARIABLE
from gitmemory.core.matching.analysis import analyze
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

_BATCH_SIZE = 32
_MAX_TOKENS = 256
_MAX_ERROR_CHARS = 200
_DATABASE_TIMEOUT_SECONDS = 60
_HOW_TO_SET_MODEL = f"set {MODEL_VARIABLE} to a folder with model.onnx and tokenizer.json"


class SentenceModel:
    """The embedding model that the environment or the config names."""

    def __init__(self, store: Store) -> None:
        self._store = store
        name = os.environ.get(MODEL_VARIABLE) or store.enforced_config.model
        self._weights_file, tokenizer_file = _find_model_files(name, store.repository.top)
        try:
            self._session, self._tokenizer = _load_model(self._weights_file, tokenizer_file)
        except Exception as error:  # the errors of these two libraries have no narrower base class
            details = " ".join(str(error).split())[:_MAX_ERROR_CHARS]
            raise UsageError(f'the model "{name}" cannot be loaded: {details}') from None

    def similarities(self, query: str, texts: list[str]) -> list[float]:
        """Return the cosine similarity between the query and each text. The texts' embeddings are cached on disk."""
        claims = [_strip_marks(text) for text in texts]
        model_identity = (str(self._weights_file), self._weights_file.stat().st_size)
        cache_path = prepare_cache_file(self._store.repository.cache_dir, "vectors", model_identity)
        vectors = run_with_database(cache_path, partial(self._embed_with_cache, claims))
        if not texts:
            return []

        query_vector = self._embed([query])[0]
        return [float(cosine) for cosine in vectors @ query_vector]

    def _embed_with_cache(self, texts: list[str], cache_path: Path | None) -> Any:
        """Return a matrix with a row for each text, embedding only the texts that are not in the cache."""
        with closing(sqlite3.connect(cache_path or ":memory:", timeout=_DATABASE_TIMEOUT_SECONDS)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, vector BLOB)")
            vector_by_digest = dict(database.execute("SELECT * FROM vectors"))

            # Texts of similar length go in the same batch, which then needs little padding.
            uncached_texts = {text for text in texts if hash_text(text) not in vector_by_digest}
            queue = sorted(uncached_texts, key=lambda text: (len(text), text))
            for start in range(0, len(queue), _BATCH_SIZE):
                batch = queue[start : start + _BATCH_SIZE]
                rows = {
                    hash_text(text): vector.tobytes() for text, vector in zip(batch, self._embed(batch), strict=True)
                }
                vector_by_digest |= rows
                with database:
                    database.executemany("REPLACE INTO vectors VALUES (?, ?)", rows.items())
                if self._store.progress:
                    self._store.progress(start + len(batch), len(queue))

        try:
            return numpy.array([numpy.frombuffer(vector_by_digest[hash_text(text)], numpy.float32) for text in texts])
        except ValueError as error:
            raise DamagedCacheError(str(error)) from error

    def _embed(self, texts: list[str]) -> Any:
        """Return a matrix with a unit-length row for each text."""
        valid_texts = [text.encode(errors="replace").decode() for text in texts]  # replaces lone surrogates
        encodings = self._tokenizer.encode_batch(valid_texts)
        token_ids = numpy.array([encoding.ids for encoding in encodings], numpy.int64)
        mask = numpy.array([encoding.attention_mask for encoding in encodings], numpy.int64)

        available = {"input_ids": token_ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(token_ids)}
        inputs = {model_input.name: available[model_input.name] for model_input in self._session.get_inputs()}
        vectors = self._session.run(None, inputs)[0]

        has_vector_per_token = vectors.ndim == 3
        if has_vector_per_token:  # add them up, without the padding
            vectors = (vectors * mask[:, :, None]).sum(axis=1)
        lengths = numpy.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors / lengths).astype(numpy.float32)


def _strip_marks(text: str) -> str:
    """Return an entry's claim without its date and sources, or the whole text if nothing else is left."""
    return " ".join(analyze(text).claim.split()) or text


@lru_cache(maxsize=1)
def _load_model(weights_file: Path, tokenizer_file: Path) -> tuple[Any, Any]:
    """Return the ONNX session and the tokenizer."""
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
    tokenizer.padding = Padding()
    session = onnxruntime.InferenceSession(str(weights_file), providers=["CPUExecutionProvider"])
    return session, tokenizer.compile()


def _find_model_files(name: str, repository_root: Path) -> tuple[Path, Path]:
    """Return the paths of the weights and the tokenizer. `name` is a folder, or a model on the Hugging Face hub."""
    folder = repository_root / Path(name).expanduser()
    if not folder.is_dir():
        return _download_model(name)

    tokenizer_file = folder / "tokenizer.json"
    for weights_file in (folder / "model.onnx", folder / "onnx/model.onnx"):
        if weights_file.is_file() and tokenizer_file.is_file():
            return weights_file, tokenizer_file
    raise UsageError(f"{name} contains no sentence model; {_HOW_TO_SET_MODEL}")


def _download_model(name: str) -> tuple[Path, Path]:
    """Return the model's files from the hub's local cache, and use the network only if they are not there."""
    for is_offline in (True, False):
        try:
            weights_file = hf_hub_download(name, "onnx/model.onnx", local_files_only=is_offline)
            tokenizer_file = hf_hub_download(name, "tokenizer.json", local_files_only=is_offline)
            return Path(str(weights_file)), Path(str(tokenizer_file))
        except Exception:  # the hub's client lets the errors of its HTTP library through, besides raising its own
            continue
    raise UsageError(
        f'the model "{name}" is not a folder, and could not be fetched from the Hugging Face hub; {_HOW_TO_SET_MODEL}'
    )
