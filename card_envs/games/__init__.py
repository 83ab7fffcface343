"""One folder for each game. A game knows nothing of adapters, agents or other games."""
