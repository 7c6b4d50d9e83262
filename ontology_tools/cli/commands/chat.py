"""`chat`."""

from typing import Annotated

import typer

from ontology_tools.cli.app import CALLING, RECORDING, USE, command
from ontology_tools.cli.invocation import Invocation


@command("chat", USE, "load", "domain", *CALLING, *RECORDING)
def chat(
    invocation: Invocation,
    model: Annotated[
        str,
        typer.Option(
            envvar="ONTOLOGY_TOOLS_MODEL",
            metavar="PROVIDER:NAME",
            help="Such as openai:gpt-4o. With --base-url, the name alone.",
            show_default=False,
        ),
    ],
    question: Annotated[str | None, typer.Argument(help="Answer this and leave.", show_default=False)] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server, such as Ollama or LM Studio.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="Offer the model at most this many tools at a time.")] = 20,
) -> None:
    """Talk to an agent that uses the tools."""
    from ontology_tools.adapters._extras import needs

    if question is not None and not question.strip():
        raise typer.BadParameter("it is empty. Leave it out to start a conversation.", param_hint="the question")
    with needs("chat", "`chat`"):
        from ontology_tools.cli.chat import Chat
        from ontology_tools.cli.chat_model import chat_model

    language_model = chat_model(model, base_url)
    with Chat(invocation.view(), language_model, k) as conversation:
        if question is None:
            conversation.converse()
        elif not conversation.answer(question):
            raise typer.Exit(1)
