"""Text as vectors, for semantic search and for `embed: true` parameters. Importing this loads no library."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from ontology_tools.errors import BackendError
from ontology_tools.progress import Progress, silent

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from numpy.typing import ArrayLike

    from ontology_tools.discovery.local_model import LocalModel
    from ontology_tools.discovery.vector_cache import VectorCache, Vectors

_BATCH = 64
_PROBE = "Grandmother hummed quietly while the grey moth settled on her sleeve."
"""A text that asks for no tool."""
_DECOYS = ("qzxv kjwq pfft zzrk", "Thanks!", "Hello, OK.")
_NAMING_ATTRIBUTES = ("model", "model_name", "model_id", "deployment")


class Embedder:
    """Any LangChain `Embeddings`, or the local model for None. Nothing is loaded or called until first use."""

    def __init__(self, embeddings: Embeddings | None = None, *, progress: Progress = silent) -> None:
        if embeddings is not None and not all(hasattr(embeddings, name) for name in ("embed_query", "embed_documents")):
            raise BackendError(
                f"`embeddings` must be a LangChain Embeddings object, not {type(embeddings).__name__}. "
                "For the local model, pass `semantic=True`."
            )
        self._given: Embeddings | LocalModel | None = embeddings
        self._progress = progress
        self._known: dict[str, Vectors] = {}
        self._loading = threading.Lock()
        self._embedding = threading.Lock()

    def embed_query(self, text: str) -> list[float]:
        """The model's own vector. Requests are never cached, so they never reach the disk."""
        model = self.load_model()
        with _blaming_the_model():
            return [float(number) for number in model.embed_query(_well_formed(text))]

    def direction(self, request: str) -> Vectors:
        """A request's vector, at unit length."""
        return at_unit_length([self.embed_query(request)]).ravel()

    @cached_property
    def probe(self) -> Vectors:
        """The direction of a fixed, irrelevant request. It tells models apart, and shows how alike unlike texts are."""
        return self.direction(_PROBE)

    @cached_property
    def decoys(self) -> Vectors:
        """The directions of noise and of small talk. A request that is nearer to these than to any tool needs none."""
        return at_unit_length([self.embed_query(text) for text in _DECOYS])

    def prepare(self, texts: Sequence[str]) -> None:
        """Embed those of the texts that this model has never seen."""
        with self._embedding:
            if unknown := [text for text in dict.fromkeys(texts) if text not in self._known]:
                self._known |= self._cache.read(unknown)
                self._embed([text for text in unknown if text not in self._known])

    def prepared(self, text: str) -> Vectors:
        """The vector, at unit length, of a text that was given to `prepare`."""
        return self._known[text]

    def _embed(self, texts: list[str]) -> None:
        for start in range(0, len(texts), _BATCH):
            self._progress("Embedding tools", start, len(texts))
            batch = texts[start : start + _BATCH]
            with _blaming_the_model():
                vectors = at_unit_length(self.load_model().embed_documents([_well_formed(text) for text in batch]))
                if vectors.shape != (len(batch), len(self.probe)):
                    raise ValueError(f"{len(batch)} texts did not give as many vectors of {len(self.probe)} numbers")
            fresh = dict(zip(batch, vectors, strict=True))
            self._cache.write(fresh)
            self._known |= fresh
        if texts:
            self._progress("Embedding tools", len(texts), len(texts))

    @cached_property
    def _cache(self) -> VectorCache:
        from ontology_tools.discovery.vector_cache import VectorCache

        model = self.load_model()
        names = [name for key in _NAMING_ATTRIBUTES if isinstance(name := getattr(model, key, None), str)]
        return VectorCache(" ".join([type(model).__module__, type(model).__qualname__, *names]), self.probe)

    def load_model(self) -> Embeddings | LocalModel:
        with self._loading:
            if self._given is None:
                from ontology_tools.discovery.local_model import LocalModel

                self._given = LocalModel(self._progress)
            return self._given


@contextmanager
def _blaming_the_model() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise BackendError(f"The embedding model failed: {type(error).__name__}: {error}") from error


def _well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no tokenizer takes."""
    return text.encode(errors="replace").decode()


def at_unit_length(vectors: ArrayLike) -> Vectors:
    import numpy as np

    rows = np.nan_to_num(np.array(vectors, np.float32), posinf=0, neginf=0)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    np.divide(rows, lengths, out=rows, where=lengths > 0)
    return rows
