"""Training, evaluating and benchmarking agents, and the command line."""
