"""Finding tools in a catalog: questions, search and plans. Nothing here touches the graph."""
