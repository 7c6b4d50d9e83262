"""Human language: text as words, and names as English."""
