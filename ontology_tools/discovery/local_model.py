"""The embedding model of the `semantic` extra: all-MiniLM-L6-v2 on ONNX Runtime."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ontology_tools.errors import BackendError, missing_extra
from ontology_tools.progress import Progress

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 256


class LocalModel:
    """Has the two methods of a LangChain `Embeddings`."""

    model = _REPOSITORY

    def __init__(self, progress: Progress) -> None:
        # Otherwise ONNX Runtime reports its use to Microsoft. Its own function to stop that comes too late.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            import tokenizers

            vocabulary, weights = (_fetched(name, progress) for name in ("tokenizer.json", "onnx/model.onnx"))
        except ImportError as error:
            raise missing_extra("semantic", "The local embedding model") from error
        tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # Texts are short, and the model shares its process with a server.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed_query(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Any = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector: list[float] = (mean / np.linalg.norm(mean)).tolist()
        return vector

    def embed_documents(self, texts: Sequence[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def _fetched(name: str, progress: Progress) -> str:
    """The path of one of the model's files. Once it is on disk, nothing is asked of the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    path = try_to_load_from_cache(_REPOSITORY, name)
    if isinstance(path, str):
        return path
    task = f"Downloading {_REPOSITORY}"
    progress(task, 0, None)
    try:
        return hf_hub_download(_REPOSITORY, name)
    except Exception as error:
        raise BackendError(
            f"The embedding model {_REPOSITORY} could not be downloaded: {error}\n"
            "Connect once to fetch it, pass your own `embeddings=`, or search without `semantic`."
        ) from error
    finally:
        progress(task, 1, 1)
