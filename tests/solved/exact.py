"""An agent's exact exploitability: `python -m tests.solved.exact liars_dice [FLAGS OF TRAIN]`."""

import importlib
import sys
import tempfile

import pyspiel

import card_envs
from card_envs.agents import Decisions, load_agent


def module_of(game):
    return importlib.import_module(f"tests.solved.{game}")


def walk(game):
    """Each state of OpenSpiel's game after the deal, beside our table after the same moves."""
    module = module_of(game)

    def deals(state):
        if not state.is_chance_node():
            yield state
        else:
            for outcome, _ in state.chance_outcomes():
                yield from deals(state.child(outcome))

    def onwards(state, table):
        yield state, table
        for action in state.legal_actions():
            later = table.copy()
            later.play(action)
            yield from onwards(state.child(action), later)

    for state in deals(pyspiel.load_game(module.SPIEL).new_initial_state()):
        position = module.position_after(state.history())
        yield from onwards(state, card_envs.Table.from_position(position))


def policy_of(game, agent):
    agent, policy = load_agent(agent, game), {}
    for state, table in walk(game):
        if not state.is_terminal() and (key := state.information_state_string()) not in policy:
            legal = state.legal_actions()
            chances = dict.fromkeys(legal, 1 / len(legal))
            if legal[1:] and agent.name != "random":
                chances = agent.assess(Decisions.at(table, 0))[0][0]
            policy[key] = [(action, float(chances[action])) for action in legal]
    return policy


def exploitability(game, agent):
    """What a best response gains, on average over the two seats, as OpenSpiel computes it."""
    return pyspiel.exploitability(pyspiel.load_game(module_of(game).SPIEL), policy_of(game, agent))


def gain(game, response, agent):
    """The response's exact mean return against the agent, on average over the two seats."""
    start = pyspiel.load_game(module_of(game).SPIEL).new_initial_state()
    both = [pyspiel.TabularPolicy(policy_of(game, each)) for each in (response, agent)]
    first, second = (pyspiel.expected_returns(start, each, -1, True) for each in (both, both[::-1]))
    return (first[0] + second[1]) / 2


if __name__ == "__main__":
    from card_envs.training.cli import main

    name, *flags = sys.argv[1:]
    card_envs.register_game(f"{name}-v0", f"tests.solved.{name}:GAME")
    with tempfile.TemporaryDirectory() as folder:
        if status := main(["train", name, "--out", folder, *flags]):
            sys.exit(status)
        print(f"Exact exploitability: {exploitability(name, folder):.4f}")
