"""The user's own data, apart from any catalog among it: sampling it, and writing to it in bulk."""
