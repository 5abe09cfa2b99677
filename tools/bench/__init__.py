"""Time and memory on large generated clusters: `./dev bench`."""
