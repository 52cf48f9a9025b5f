"""The solutions, one to a file."""
