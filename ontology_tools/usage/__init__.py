"""The record of calls: keeping it in SQLite, reading it, and turning what it shows into tools and examples."""
