"""Stable-Baselines3 in a game that a beginner hardly ever finishes: `shaping` pays for progress."""

from sb3_contrib import MaskablePPO

import card_envs
from card_envs.training.evaluate import evaluate

GAME = "trading_poker"

if __name__ == "__main__":
    tables = card_envs.vec_env(GAME, 256, "random", shaping=1)
    model = MaskablePPO(
        "MlpPolicy",
        tables,
        learning_rate=2e-3,
        n_steps=16,
        batch_size=1024,
        n_epochs=2,
        gamma=0.97,
        gae_lambda=0.8,
        ent_coef=0.02,
        seed=0,
    )
    model.learn(500_000)
    print(evaluate(GAME, model, "random", games=400, max_steps=2000))
