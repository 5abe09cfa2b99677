"""A build history, played against a real API server and scheduler."""
