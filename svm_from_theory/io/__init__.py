"""Data files in, problems and models out and in again."""
