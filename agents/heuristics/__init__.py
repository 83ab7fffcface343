"""Rule-based agents, which score every legal action and take the best."""
