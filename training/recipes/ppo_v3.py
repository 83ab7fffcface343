"""The recipe of `ppo-v3`. This trains it into `runs`, and carries on where it stopped:

    python -m card_envs.training.recipes.ppo_v3 GAME

| stage | what it does |
| --- | --- |
| base | self-play from nothing |
| response | a new network learns to beat the base at the smallest table |
| league | the base goes on, with that response at two tables in five |
| search | distilled search |
| long | Truckin's league again, with more long games and no discount |

In Truckin a bust costs one seat a card and helps all the others, so at large tables self-play gives
it up. The response busts at any table, and the league learns to play among such seats.
Only a stage with no discount learns that for games of many routes.
"""

import argparse
from pathlib import Path
from typing import Any

from card_envs.engine.registry import find_game
from card_envs.training.settings import SETTINGS_FILE
from card_envs.training.train import Settings, train

_Values = dict[str, Any]

_RULE_SETS: dict[str, list[_Values]] = {
    "jack_change_it": [
        {"wild_jacks": True},
        {"voluntary_draw": True},
        {"must_answer": True},
        {"wild_jacks": True, "voluntary_draw": True, "must_answer": True, "random_start": True},
    ],
    "traffic": [
        {"decks": 2, "hand_limit": False},
        {"joker": True, "misplay_penalty": True},
        {"peek": True, "opening_flex": True},
        {"decks": 2, "joker": True, "peek": True, "opening_flex": True}
        | {"misplay_penalty": True, "hand_limit": False, "random_start": True},
    ],
    "truckin": [{"routes": 1}, {"routes": 2, "random_start": True}, {"routes": 10}, {"routes": 20}],
    "trading_poker": [
        {"wash": False},
        {"wash": False, "random_start": True},
        {"target_points": 3},
        {"target_points": 20},
    ],
}
_SHARES_OF_SIZES = 9, 1, 4, 1, 1

_LARGE_BATCHES = {"tables": 4096, "batch": 6144, "sample_share": 0.4}
_UNWATCHED = {"evaluations": 1, "evaluation_games": 100, "test_games": 20}
_STAGES: dict[str, _Values] = {
    "base": {
        **_LARGE_BATCHES,
        "layers": [256, 192],
        "value_layers": [128, 64],
        "steps": 600_000_000,
        "learning_rate": 0.002,
        "entropy": 0.025,
        "gamma_rise": 0.2,
        "calibration": 0.005,
        "evaluation_games": 500,
        "test_games": 100,
    },
    "response": {**_UNWATCHED, "steps": 15_000_000, "calibration": 0},
    "league": {
        **_UNWATCHED,
        **_LARGE_BATCHES,
        "steps": 30_000_000,
        "learning_rate": 0.0007,
        "entropy": 0.015,
        "final_entropy": 0.002,
        "gae_lambda": 0.7,
        "calibration": 0.2,
    },
    "search": {
        **_UNWATCHED,
        "algorithm": "card_envs.training.ppo.search:DistilledSearch",
        "steps": 6_000_000,
        "rollout": 8,
        "batch": 2048,
        "sample_share": 1,
        "learning_rate": 0.0003,
        "entropy": 0.04,
        "final_entropy": 0.04,
        "temperature": 0.5,
        "calibration": 0.5,
    },
    "long": {
        **_UNWATCHED,
        **_LARGE_BATCHES,
        "players": [2, 2, 2, 2, 2, 3, 4, 4, 4, 4, 4, 5, 6],
        "rule_sets": [{}] * 7 + [{"routes": each} for each in (8, 14)] + _RULE_SETS["truckin"],
        "steps": 80_000_000,
        "step_limit": 10_000,
        "learning_rate": 0.0012,
        "entropy": 0.015,
        "final_entropy": 0.002,
        "gamma": 1,
        "final_gamma": 1,
        "gae_lambda": 0.6,
        "calibration": 0.02,
    },
}
_EXCEPTIONS: dict[tuple[str, str], _Values] = {
    ("truckin", "league"): {"steps": 100_000_000, "calibration": 0.02},
    ("truckin", "search"): {"temperature": 0.25},
    ("trading_poker", "base"): {"steps": 300_000_000, "evaluation_games": 100},
}
_LAST_STAGE = {
    "jack_change_it": "base",  # the league does harm
    "traffic": "search",
    "truckin": "long",
    "trading_poker": "base",  # the league gains nothing
}


def stages(game: str) -> dict[str, _Values]:
    """Each stage's settings, under the folder of its run. The last one gives the agent."""
    found = find_game(game)
    folders = {stage: f"runs/{found.name}-v3-{stage}" for stage in _STAGES}
    sizes = zip(found.player_counts, _SHARES_OF_SIZES, strict=True)
    shared = {
        "game": found.id,
        "players": [size for size, share in sizes for _ in range(share)],
        "rule_sets": [{}] * 12 + _RULE_SETS[found.name],
    }
    cast: dict[str, _Values] = {
        "base": {},
        "response": {"opponents": {folders["base"]: 1}, "players": found.player_counts[0]},
        "league": {"opponents": {"self": 3, folders["response"]: 2}, "init": folders["base"]},
        "search": {"init": folders["league"]},
        "long": {"opponents": {"self": 2, folders["response"]: 3}, "init": folders["search"]},
    }
    planned = {}
    for seed, (stage, values) in enumerate(_STAGES.items()):
        own = cast[stage] | _EXCEPTIONS.get((found.name, stage), {})
        planned[folders[stage]] = shared | values | own | {"seed": seed}
        if stage == _LAST_STAGE[found.name]:
            break
    return planned


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train ppo-v3 for one game, into runs.")
    parser.add_argument("game", choices=_RULE_SETS)
    for folder, values in stages(parser.parse_args().game).items():
        train(Settings.from_dict(values), folder, resume=Path(folder, SETTINGS_FILE).exists())
