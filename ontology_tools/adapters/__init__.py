"""One module for each agent framework, with `tools(registry)` and `selector(registry, k=5)`."""
