"""Trained networks as agents: their files, their inputs and the ways to run them."""
