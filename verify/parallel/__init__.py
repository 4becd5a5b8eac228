"""Where work runs: local cores or a cluster."""
