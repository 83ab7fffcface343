import numpy as np
import pytest
from scipy.sparse import csr_array

import card_envs
from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.engine.registry import find_game


def seen_by_network(position):
    table = card_envs.Table.from_position(position)
    canonicalizer = Canonicalizer.of(find_game(table.game))
    mask = np.isin(range(len(table.action_names)), table.legal_actions()).astype(np.int8)
    observations = table.observe()[None]
    frames = canonicalizer.frames(observations)
    features, (order,) = canonicalizer.dense(observations, frames), canonicalizer.order(frames)
    sparse = csr_array(canonicalizer.sparse(observations, frames), features.shape)
    assert (sparse.toarray() == features).all()
    outputs = np.flatnonzero(mask[order])
    return features.tolist(), outputs.tolist(), [table.action_names[a] for a in order[outputs]]


def position(game, *hands, **keys):
    return {"game": game, "hands": [hand.split() for hand in hands], **keys}


OTHERS = ("2C 4D 9H JS KC", "3C 8D QH 2S 6D", "AC 3D 10H QS 7C")


@pytest.mark.parametrize(
    ("one", "other", "pairs"),
    [
        (
            position("jack_change_it", "3C 9D 4D", "KH", discards=["9C"]),
            position("jack_change_it", "3S 9C 4C", "KH", discards=["9S"]),
            [("play 3C", "play 3S"), ("play 9D", "play 9C")],
        ),
        (
            position("traffic", "6H 8H", "KD", flow=["5S"], direction_pile=["2"]),
            position("traffic", "KH JH", "KD", flow=["AS"], direction_pile=["3"]),
            [("play 6", "play K"), ("flip", "flip")],
        ),
        (
            position("truckin", "R1 R2 R1 C2 C5 H3", "S1", phase="truckin"),
            position("truckin", "H6 H5 H6 R5 R2 C4", "S1", phase="truckin"),
            [("meld R1 C2 H3", "meld R5 C4 H6"), ("pass", "pass")],
        ),
        (
            position("trading_poker", "5H 6H 7H 8S 9S KD", *OTHERS, phase="pile"),
            position("trading_poker", "5S 6S 7S 8C 9C KH", *OTHERS, phase="pile"),
            [("give 5H", "give 5S"), ("give 8S", "give 8C"), ("give KD", "give KH")],
        ),
    ],
    ids=card_envs.GAMES,
)
def test_positions_that_differ_only_in_their_labels_look_the_same(one, other, pairs):
    (*seen, actions), (*seen_other, other_actions) = seen_by_network(one), seen_by_network(other)
    assert seen == seen_other
    assert set(pairs) <= set(zip(actions, other_actions, strict=True))


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_no_frame_loses_an_input_or_an_action(game):
    found = find_game(game)
    canonicalizer = Canonicalizer.of(found)
    assert (np.sort(canonicalizer.inputs) == np.arange(found.layout.size)).all()
    assert (np.sort(canonicalizer.actions) == np.arange(len(found.actions))).all()
