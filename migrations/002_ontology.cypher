// Format 2 holds an ontology, built-in tools and `match`. It needs no statement, only its record: a release that
// knew nothing of these would serve the catalog as more open than it is, and must refuse it instead.
// It is applied only once a catalog holds one of them.
