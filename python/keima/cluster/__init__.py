"""Training on many machines, through Ray. Its interface is `python -m keima.cluster`."""
