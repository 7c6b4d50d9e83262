from ontology_tools.cli import main

main()
