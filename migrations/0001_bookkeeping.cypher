// Two processes must not both record one migration, or both run one script.
// These labels are ours alone: no constraint may bind a user's nodes.
CREATE CONSTRAINT ontology_tools_migration IF NOT EXISTS
FOR (m:OntologyToolsMigration) REQUIRE m.ot_number IS UNIQUE;

CREATE CONSTRAINT ontology_tools_script IF NOT EXISTS
FOR (s:OntologyToolsScript) REQUIRE s.ot_origin IS UNIQUE;
