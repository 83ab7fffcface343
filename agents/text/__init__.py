"""A seat for a language model: prompts, the parser of its replies, and an agent that uses both."""

from card_envs.agents.text.agent import Exchange, TextAgent
from card_envs.agents.text.prompts import messages, prompt
from card_envs.agents.text.replies import read_move
from card_envs.engine.decisions import FORFEIT

__all__ = ["FORFEIT", "Exchange", "TextAgent", "messages", "prompt", "read_move"]
