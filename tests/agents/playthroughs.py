"""Stored games that pin the play of each versioned agent, which takes every seat.

A difference from the stored text is a change of play, and needs a new version of the agent.
This writes the files that are missing:

    python -m tests.agents.playthroughs
"""

from pathlib import Path
from typing import NamedTuple
from unittest import mock

import card_envs
from card_envs import Table
from card_envs.agents import Decisions, choose, load_agent
from card_envs.agents.expert import agent as expert
from card_envs.engine.registry import find_game

FOLDER = Path(__file__).parents[1] / "samples/agents"
NAMES = {
    "heuristic-v1": "heuristic-v1",
    "cautious-v1": "cautious-v1",
    "greedy-v1": "greedy-v1",
    "loner-v1": "loner-v1",
    "search-v1": "search-v1:1000",
    "ppo-v1": "ppo-v1",
    "ppo-v2": "ppo-v2",
    "ppo-v3": "ppo-v3",
    "dmc-v1": "dmc-v1",
    "ppo-sibling-v1": "ppo-sibling-v1",
    "qv-learning-v1": "qv-learning-v1",
    "ppo-exploiter-v1": "ppo-exploiter-v1",
    "expert-v1": "expert-v1:100@ppo-v2",
    "expert-v2": "expert-v2:100",
}
PINNED = [
    (version, game)
    for version in NAMES
    for game in card_envs.GAMES
    if version != "loner-v1" or game == "trading_poker"
]
CHOICES = 40  # at each of two table sizes
SEEDS = {("cautious-v1", "trading_poker"): 141}  # few games tell this one from the heuristic

# Processors round differently, and training the expert's belief magnifies that with every step.
# After ten steps they still agree to six places.
briefly_trained_belief = mock.patch.object(expert, "MAX_BELIEF_STEPS", 10)


class Choice(NamedTuple):
    """A decision with several legal actions. An agent with `assess` gives two numbers for it."""

    where: str
    action: str
    numbers: tuple[float, ...]

    def __str__(self):
        return " | ".join([self.where, self.action, *(f"{each:.4f}" for each in self.numbers)])


def decide(agent, table, seed):
    """An action's name, with its probability and the expected return where the agent has them."""
    if not hasattr(agent, "assess"):
        return table.action_names[choose(agent, table, seed)], ()
    action = choose(agent, table, seed)
    (probabilities,), (value,) = agent.assess(Decisions.at(table, seed))
    return table.action_names[action], (float(probabilities[action]), float(value))


@briefly_trained_belief
def playthrough(version, game, stored=()):
    """The agent's choices. The games follow those `stored`, so that one change alters one line."""
    agent, counts = load_agent(NAMES[version], game), find_game(game).player_counts
    choices, actions = [], (choice.action for choice in stored)
    seed = SEEDS.get((version, game), 0)
    for players in counts[0], counts[2]:
        table, end = Table(game, seed=seed + players, players=players), len(choices) + CHOICES
        while len(choices) < end:
            if table.done:
                table = Table(game, seed=100 + len(choices), players=players)
            elif len(legal := table.legal_actions()) == 1:
                table.play(legal[0])
            else:
                where = f"{players} players, step {table.steps:3}, seat {table.seat}"
                choices.append(Choice(where, *decide(agent, table, len(choices))))
                table.play(next(actions, choices[-1].action))
    return choices


def file_of(version, game):
    return FOLDER / version / f"{find_game(game).id}.txt"


def read(version, game):
    rows = (line.split(" | ") for line in file_of(version, game).read_text().splitlines()[1:])
    return [Choice(where, action, tuple(map(float, rest))) for where, action, *rest in rows]


def write_missing():
    for version, game in PINNED:
        if not (file := file_of(version, game)).exists():
            choices = playthrough(version, game)
            columns = " | probability | expected return" if choices[0].numbers else ""
            lines = [f"# {NAMES[version]}: decision | action{columns}", *map(str, choices)]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("\n".join(lines) + "\n", newline="\n")


if __name__ == "__main__":
    write_missing()
