"""Leaks planted in `ppo-v2`, each with a response written for it.

`python -m tests.solved.leaks blunder` attacks one with the default budgets, and compares the gains.
"""

import sys
from dataclasses import replace

import numpy as np

from card_envs.agents import load_agent
from card_envs.training.evaluate import evaluate
from card_envs.training.exploit import exploit


class Steered:
    """Plays as `ppo-v2`, but keeps to the actions that `wish` gives wherever one is legal."""

    batch_games = 2048

    def __init__(self, game, wish):
        self.name, self._agent, self._wish = wish.__name__, load_agent("ppo-v2", game), wish

    def act(self, decisions):
        wished = decisions.masks * self._wish(decisions)
        masks = np.where(wished.any(axis=1, keepdims=True), wished, decisions.masks)
        return self._agent.act(replace(decisions, masks=masks.astype(np.int8)))


def seen(decisions, segment):
    return decisions.observations[:, decisions.layout[segment]]


def named(decisions, start):
    return np.char.startswith(decisions.action_names, start)


def has_let_a_rare_meld_pass(decisions, seat):
    spared = seen(decisions, "spared").reshape(-1, 6, 6)[:, seat]
    return ~spared[:, 1:5].any(axis=1) & spared.any(axis=1)


def blunder(decisions):
    """Truckin: once it has let three 1s or three 6s pass, it melds only after the next meld."""
    return has_let_a_rare_meld_pass(decisions, 0)[:, None] & ~named(decisions, "meld")


def saves_ones_and_sixes(decisions):
    """It melds those first. From then on it keeps them, and melds no others until it can win."""
    rare = np.isin(decisions.action_names, ["meld R1 C1 H1", "meld R6 C6 H6"])
    waits = has_let_a_rare_meld_pass(decisions, 1) & (seen(decisions, "routes_left")[:, 0] > 1)
    spare = np.zeros_like(decisions.masks, bool)
    spare[:, :24] = np.tile([0, 1, 1, 1, 1, 0], 4) | (seen(decisions, "hand") > 1)
    spare[:, 18:24] = True
    spare |= named(decisions, "pass")
    return np.where((decisions.masks * rare).any(axis=1)[:, None], rare, waits[:, None] & spare)


def tell(decisions):
    """Truckin: at the scales, it discards the number of a Smokey card that it keeps."""
    smokeys, wished = seen(decisions, "hand")[:, 18:] > 0, np.zeros_like(decisions.masks)
    wished[:, :18] = np.tile(smokeys, 3) * seen(decisions, "phase")[:, 3:]
    return wished


def reads_the_tell(decisions):
    """It keeps the number that the other seat has just discarded out of its melds, if it can."""
    names, told = np.array(decisions.action_names), np.zeros(len(decisions), "U1")
    for movers, actions in decisions.events(8).transpose(1, 2, 0):
        last = (movers == 1) & (actions >= 0) & (actions < 18)
        told = np.where(last, (actions % 6 + 1).astype("U1"), told)
    return named(decisions, "meld") & (np.char.find(names, told[:, None]) < 0)


def pushover(decisions):
    """Trading Poker: it accepts any offer of a single card."""
    return (seen(decisions, "terms")[:, 4:].sum(axis=1) == 1)[:, None] & named(decisions, "accept")


def offers_one_for_four(decisions):
    """It asks the largest hand for a card of each suit, and offers one of its own worst."""
    gives, gets = np.split(seen(decisions, "terms"), 2, axis=1)
    phase, sizes = seen(decisions, "phase").argmax(axis=1), seen(decisions, "hand_sizes")[:, 1:]
    worth = 20 * seen(decisions, "best_runs") + seen(decisions, "outs")
    worst = np.where(seen(decisions, "hand_suits") > 0, worth, 127).argmin(axis=1)
    asking, number = (
        (phase == 2) & (seen(decisions, "turn")[:, 0] > 0),
        decisions.action_names.index,
    )
    due, actions = zip(
        ((phase == 0) & (sizes.max(axis=1) >= 8), number("ask +1") + sizes.argmax(axis=1)),
        (asking & ~gets.all(axis=1), number("want C") + gets.argmin(axis=1)),
        (asking & ~gives.any(axis=1), number("offer C") + worst),
        (asking, number("propose")),
        strict=True,
    )
    return np.select(due, actions, -1)[:, None] == np.arange(len(decisions.action_names))


LEAKS = {
    "blunder": ("truckin", 2, blunder, saves_ones_and_sixes),
    "tell": ("truckin", 2, tell, reads_the_tell),
    "pushover": ("trading_poker", 4, pushover, offers_one_for_four),
}


def gains(name, **budgets):
    """What `ppo-v2` gains unaware, what the written response gains, and the attack."""
    game, players, leak, answer = LEAKS[name]
    target = Steered(game, leak)
    unaware, written = (
        evaluate(game, each, target, 8000, players=players).mean_return
        for each in ("ppo-v2", Steered(game, answer))
    )
    return unaware, written, exploit(game, target, players=players, **budgets)


if __name__ == "__main__":
    unaware, written, found = gains(sys.argv[1])
    print(f"{found}\nUnaware, ppo-v2 gains {unaware:.3f}, and the written response {written:.3f}.")
