"""The formats of a settings file, and what the older ones mean today."""

from typing import Any

FORMAT = 3

_FORMAT_2_DEFAULTS: dict[str, Any] = {
    "history": 0,
    "shaping": 0.0,
    "exploration": 0.0,
    "action_dropout": 0.0,
    "gamma": 0.998,
    "final_gamma": 1.0,
    "gamma_rise": 0.0,
    "gae_lambda": 0.7,
    "entropy": 0.12,
    "final_entropy": 0.02,
    "kl_penalty": 0.8,
    "kl_target": 0.025,
    "evaluation_games": 4_000,
    "test_games": 20_000,
}
_FORMAT_2_PPO = {
    "tables": 2048,
    "batch": 2560,
    "learning_rate": 4e-3,
    "sample_share": 0.3,
    "temperature": 1.0,
}
_FORMAT_1_DEFAULTS = _FORMAT_2_DEFAULTS | {
    "players": (4,),
    "steps": 2_000_000,
    "rule_sets": (),
    "opponents": {"self": 0.6, "past": 0.3, "random": 0.1},
    "init": "",
    "network": "",
    "algorithm": "ppo",
    "tables": 1024,
    "batch": 1024,
    "epochs": 2,
    "sample_share": 1.0,
    "optimiser": "adam",
    "learning_rate": 1.5e-3,
    "final_learning_rate": 5e-5,
    "entropy": 0.05,
    "final_entropy": 0.005,
    "gae_lambda": 0.85,
    "kl_penalty": 0.0,
    "kl_target": 0.0,
    "average_steps": 1_000_000,
    "epsilon": 0.2,
    "final_epsilon": 0.02,
    "judge": "",
    "temperature": 1.0,
    "calibration": 0.0,
    "precision": "float32",
}


def in_todays_terms(values: dict[str, Any], version: int) -> dict[str, Any]:
    """A file's settings, with what its format means by those that it leaves out."""
    if version == 1:
        return _FORMAT_1_DEFAULTS | values
    if version == 2:
        own = {} if values.get("algorithm") == "dmc" else _FORMAT_2_PPO
        return _FORMAT_2_DEFAULTS | own | values
    return values
