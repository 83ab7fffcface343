"""A seat for a language model: a decision as plain text, and an agent that reads the reply."""

from card_envs.agents.text.agent import Exchange, TextAgent, prompt

__all__ = ["Exchange", "TextAgent", "prompt"]
