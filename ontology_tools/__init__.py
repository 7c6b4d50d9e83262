"""A tool server for LLM agents in which tools are nodes in a graph."""
