"""The whole story on a real control plane: `./dev demo`."""
