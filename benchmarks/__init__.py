"""Measurements against our targets. Each module runs alone, and `make bench` runs them all."""
