# Neo4j, the art library loaded into it, and the server at http://localhost:8000. See docs/deploy.md.
name: ontology-tools

x-tools: &tools
  build: .
  environment:
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_USERNAME: neo4j
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:-local-password}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  neo4j:
    image: neo4j:5.26
    environment:
      # The image refuses a password that holds a slash, or has under 8 characters.
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:-local-password}
      NEO4J_dbms_usage__report_enabled: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", 'cypher-shell -u neo4j -p "$${NEO4J_AUTH#neo4j/}" "RETURN 1"']
      interval: 10s
      timeout: 10s
      start_period: 60s
    restart: unless-stopped

  load:
    <<: *tools
    command: load /cypher/art
    volumes:
      - ./cypher:/cypher:ro
    healthcheck:
      disable: true
    depends_on:
      neo4j: {condition: service_healthy}

  server:
    <<: *tools
    # No tokens, so the port is published on loopback only, and only open tools are served.
    command: serve --http --host 0.0.0.0 --no-auth --allow-host server
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      load: {condition: service_completed_successfully}
    restart: unless-stopped

volumes:
  neo4j-data:
