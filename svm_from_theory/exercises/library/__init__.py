"""The kinds that the package ships, one to a file. A new file with `draw(rng)` is found by itself."""
