"""Each framework's real agent loop behind one signature, so that one suite runs on all of them.

A function here takes the adapter's `tools` or its `selector`, and returns `ask`: from the user's message to the
agent's answer. The model is whatever the `model` fixture has put in the environment.
"""

import asyncio
import os
from importlib import import_module
from importlib.util import find_spec

import pytest

MODEL = "gpt-4o"
ENVIRONMENTS = {
    "frameworks": ["langchain", "llama_index", "haystack", "autogen_core", "agents", "pydantic_ai", "google.genai"],
    "crewai": ["crewai"],
    "semantic-kernel": ["semantic_kernel"],
}
"""The packages that each file in requirements/ brings."""
PACKAGES = {"llamaindex": "llama_index", "autogen": "autogen_core", "openai_agents": "agents"}


def require(package):
    """Skips the test without the package, unless REQUIRED_FRAMEWORKS names an environment that must have it."""
    required = os.environ.get("REQUIRED_FRAMEWORKS")
    if required and package in ENVIRONMENTS[required]:
        return import_module(package)
    if not find_spec(package.partition(".")[0]):
        pytest.skip(f"{package} is not installed; `make test-frameworks` has it")
    return pytest.importorskip(package)


def adapter_for(framework):
    require(PACKAGES.get(framework, framework))
    return import_module(f"ontology_tools.adapters.{framework}")


def langchain(tools=(), selector=None):
    from langchain.agents import create_agent

    agent = create_agent(f"openai:{MODEL}", tools, middleware=[selector] if selector else [])
    return lambda text: agent.invoke({"messages": [text]})["messages"][-1].text


def llamaindex(tools=None, selector=None):
    from llama_index.core.agent import FunctionAgent
    from llama_index.llms.openai import OpenAI

    async def ask(text):
        return str(await FunctionAgent(llm=OpenAI(MODEL), tools=tools, tool_retriever=selector).run(text))

    return lambda text: asyncio.run(ask(text))


def haystack(tools=None, selector=None):
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage

    agent = Agent(chat_generator=OpenAIChatGenerator(model=MODEL), tools=tools)

    def ask(text):
        messages = [ChatMessage.from_user(text)]
        return agent.run(messages, **(selector.run(messages) if selector else {}))["last_message"].text

    return ask


def autogen(tools=None, selector=None):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    async def ask(text):
        client = OpenAIChatCompletionClient(model=MODEL)
        source = {"workbench": selector, "model_context": selector.model_context} if selector else {"tools": tools}
        result = await AssistantAgent("agent", client, max_tool_iterations=10, **source).run(task=text)
        await client.close()
        return result.messages[-1].content

    return lambda text: asyncio.run(ask(text))


def openai_agents(tools=(), selector=None):
    from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
    from openai import AsyncOpenAI

    async def ask(text):
        async with AsyncOpenAI() as client:
            model = OpenAIChatCompletionsModel(MODEL, client)
            agent = Agent("agent", model=model, tools=list(tools), mcp_servers=[selector] if selector else [])
            config = RunConfig(tool_not_found_behavior="return_error_to_model")
            return (await Runner.run(agent, text, run_config=config)).final_output

    return lambda text: asyncio.run(ask(text))


def pydantic_ai(tools=(), selector=None):
    from pydantic_ai import Agent

    async def ask(text):
        async with Agent(f"openai-chat:{MODEL}", tools=tools, toolsets=[selector] if selector else []) as agent:
            return (await agent.run(text)).output

    return lambda text: asyncio.run(ask(text))


def semantic_kernel(tools=None, selector=None):
    from semantic_kernel import Kernel
    from semantic_kernel.connectors.ai import FunctionChoiceBehavior
    from semantic_kernel.connectors.ai.open_ai import OpenAIChatCompletion, OpenAIChatPromptExecutionSettings
    from semantic_kernel.contents import ChatHistory

    async def ask(text):
        kernel, behavior, history = Kernel(), FunctionChoiceBehavior.Auto(), ChatHistory()
        history.add_user_message(text)
        if selector:
            kernel, behavior = await selector(kernel, history)
        else:
            kernel.add_functions("graph", tools)
        settings = OpenAIChatPromptExecutionSettings(function_choice_behavior=behavior)
        service = OpenAIChatCompletion(MODEL)
        async with service.client:
            return (await service.get_chat_message_content(history, settings, kernel=kernel)).content

    return lambda text: asyncio.run(ask(text))


def crewai(tools=None, selector=None):
    from crewai import Agent, Crew, Task

    def ask(text):
        agent = Agent(role="Clerk", goal="Answer", backstory="Careful.", llm=f"openai/{MODEL}")
        task = Task(description=text, expected_output="Text", agent=agent, tools=selector(text) if selector else tools)
        return Crew(agents=[agent], tasks=[task], cache=True).kickoff().raw

    return ask


AGENTS = {
    agent.__name__: agent
    for agent in (langchain, llamaindex, haystack, autogen, openai_agents, pydantic_ai, semantic_kernel, crewai)
}
