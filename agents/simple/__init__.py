"""Agents with no knowledge of a game: random play, and a plain function as an agent."""
