"""The formats of a settings file, and what the older one means today."""

from typing import Any

FORMAT = 2

FORMAT_1_DEFAULTS: dict[str, Any] = {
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
    "gamma": 0.998,
    "gamma_rise": 0.0,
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
"""What a file with `format = 1` means by the settings that it leaves out."""
