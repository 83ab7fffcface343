"""Stable-Baselines3: MaskablePPO in one seat, with its best model then evaluated as an agent."""

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.vec_env import VecMonitor

import card_envs
from card_envs.training.evaluate import evaluate

GAME, RULES = "truckin", {"players": 2, "routes": 1}
FOLDER = "runs/sb3_example"

if __name__ == "__main__":
    options = {"on_illegal": "raise", **RULES}
    tables = card_envs.vec_env(GAME, 64, "random", **options)
    trials = VecMonitor(card_envs.vec_env(GAME, 50, "random", seed=1, **options))
    # The plain EvalCallback ignores masks. Its frequency counts steps of the whole batch.
    callback = MaskableEvalCallback(
        trials, eval_freq=256, n_eval_episodes=200, best_model_save_path=FOLDER
    )
    model = MaskablePPO(
        "MlpPolicy", tables, learning_rate=3e-3, n_steps=32, batch_size=512, n_epochs=2, seed=0
    )
    model.learn(64 * 512, callback=callback)
    print(evaluate(GAME, f"{FOLDER}/best_model.zip", "random", games=2000, **RULES))
