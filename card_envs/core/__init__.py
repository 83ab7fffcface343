"""What games are made of: compilation, bit sets, chance, piles, cards and the shared state."""
