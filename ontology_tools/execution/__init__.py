"""The one call path: validate, run under limits, render."""
