"""The parts of `./dev lint` that are our own."""
