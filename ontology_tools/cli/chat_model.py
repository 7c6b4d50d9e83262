"""The language model that `--model` and `--base-url` name."""

import os

import typer
from langchain.chat_models import BaseChatModel, init_chat_model

from ontology_tools.errors import BackendError

_KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "google_genai": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "groq": ("GROQ_API_KEY",),
    "mistralai": ("MISTRAL_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
    "xai": ("XAI_API_KEY",),
}
"""Some clients notice a missing key only at the first request, and then do not name it."""


def chat_model(model: str, base_url: str | None) -> BaseChatModel:
    provider, _, name = model.partition(":")
    options = {}
    if base_url is not None:
        if not base_url.lower().startswith(("http://", "https://")):
            raise typer.BadParameter("give a whole URL, like http://localhost:11434/v1.", param_hint="--base-url")
        name = name if provider in ("openai", "ollama") else model  # a colon may be part of it, as in qwen3:8b
        provider = "openai"
        options = {"base_url": base_url, "api_key": os.environ.get("OPENAI_API_KEY") or "none"}
    elif name and (keys := _KEYS.get(provider)) and not any(map(os.environ.get, keys)):
        raise BackendError(f"{model} needs a key. Set the environment variable {keys[0]}.")
    if not (provider and name):
        raise typer.BadParameter("write provider:name, like openai:gpt-4o, or add --base-url.", param_hint="--model")
    try:
        made: BaseChatModel = init_chat_model(name, model_provider=provider, **options)  # type: ignore[call-overload]
    except Exception as error:  # each provider's package has errors of its own
        raise BackendError(f"The model {model} cannot be set up. {error}") from None
    return made


def explain(error: Exception) -> str:
    """A model's failure, with the remedy where the client's own message lacks it."""
    said = str(error) or type(error).__name__
    if "OpenAI" not in type(error).__name__ and not type(error).__module__.startswith("openai"):
        return said
    status, url = getattr(error, "status_code", None), getattr(getattr(error, "request", None), "url", None)
    if status == 401:
        return f"{said} Check the environment variable OPENAI_API_KEY."
    if status == 404:
        return f"{said} Check --model, and that any --base-url ends as the server wants, usually in /v1."
    return f"{said} Is the server at {url.netloc.decode()} running?" if url and status is None else said
