# Tools that use every key of 0.1.0. Their digests are recorded, so never edit them.
tools:
  - name: find_peak
    description: The height of a peak.
    cypher_query: >-
      MATCH (p:Peak) WHERE p.name = $name AND p.owner = $owner AND p.height > $least AND p.kind IN $kinds
      RETURN p.height AS height
    parameters:
      name: {type: string, description: Its name., pattern: "^[A-Z]"}
      least: {type: integer, default: 0, minimum: 0, maximum: 9000}
      kinds: {type: list, items: string, enum: [hill, mountain], required: false}
      owner: {type: string, bind: sub}
    version: "2.10"
    cost_per_call: 0.5
    latency_ms: 20
    timeout: 5
    max_rows: 10
    cache_ttl: 60
    aliases: [peak]
    examples: ["How high is Snowdon?"]
    returns: Height
    capabilities: [measure]
    requires: [Name]
    produces: [Height]
    roles: [walker, guide]
    domain: hills
    for_class: Peak
    supersedes: [old_peak]
    similar_to: [weather]
    tests: [{arguments: {name: Snowdon}, context: {sub: me}, min_rows: 0}]
  - name: old_peak
    description: Replaced.
    cypher_query: RETURN $text AS vector
    parameters: {text: {embed: true}}
    deprecated: true
    restricted: true
  - name: weather
    description: The forecast.
    endpoint: forecast
    writes: false
    depends_on: [find_peak]
  - name: add_peak
    description: Add a peak.
    cypher_query: "CREATE (:Peak {name: $name})"
    writes: true
