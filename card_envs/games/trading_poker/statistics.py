"""Trading Poker's statistics of play."""

from typing import Any

from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.games.trading_poker.rules import ACCEPT, ASK, DONE, GIVING, PROPOSE, WANT

NAMES = ("talks", "offers_made", "offers_accepted", "cards_traded", "pile_trades")
TALKS, OFFERS_MADE, OFFERS_ACCEPTED, CARDS_TRADED, PILE_TRADES = range(len(NAMES))


@compiled
def tally(state: State, action: int, counts: Any) -> None:
    counts[TALKS] += ASK <= action < WANT
    counts[OFFERS_MADE] += action == PROPOSE
    counts[OFFERS_ACCEPTED] += action == ACCEPT
    counts[CARDS_TRADED] += state["phase"] == GIVING
    counts[PILE_TRADES] += action == DONE
