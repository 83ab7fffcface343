"""Seeded runs, each boiled down to a hash. They use only what the first release had."""

import hashlib

import gymnasium
import numpy as np

import card_envs
from card_envs.training.evaluate import evaluate


class Digest:
    def __init__(self):
        self._hash = hashlib.sha256()

    def add(self, *arrays):
        for array in arrays:
            self._hash.update(np.asarray(array, "<f8").tobytes() + b"|")

    def __str__(self):
        return self._hash.hexdigest()[:12]


class Witness:
    """A user's agent. It notes each call, and plays by how many there have been."""

    batch_games = 2048

    def __init__(self, digest):
        self.digest, self.calls = digest, 0

    def act(self, decisions):
        self.digest.add(decisions.tables, decisions.seats, decisions.starts)
        self.digest.add(decisions.seeds % 2**32, decisions.observations, decisions.masks)
        self.calls += 1
        return _in_turn(decisions.masks, self.calls)


def _in_turn(masks, turn):
    """A legal action for each row, and another one on another turn."""
    masks = np.asarray(masks, np.int64)
    picks = (7 * turn + np.arange(len(masks))) % np.maximum(masks.sum(axis=1), 1)
    return (masks.cumsum(axis=1) > picks[:, None]).argmax(axis=1)


def _agent(name, digest):
    return Witness(digest) if name == "user" else name


def tables(game, digest):
    batch = card_envs.Tables(game, 24, seed=1, max_steps=150)
    for _ in range(400):
        batch.step(batch.random_actions())
        digest.add(batch.seats, batch.observations, batch.masks, batch.rewards)
        digest.add(batch.terminated, batch.truncated)


def aec(game, digest):
    env = card_envs.env(game, max_steps=150)
    for seed in (2, None):
        env.reset(seed=seed)
        for turn, _ in enumerate(env.agent_iter()):
            seen, reward, terminated, truncated, _ = env.last()
            digest.add(seen["observation"], seen["action_mask"], reward, terminated, truncated)
            env.step(None if terminated or truncated else _in_turn([seen["action_mask"]], turn)[0])


def vec_env(game, digest, opponent):
    env = card_envs.vec_env(game, 12, _agent(opponent, digest), seed=3, max_steps=200)
    digest.add(env.reset())
    for turn in range(100):
        observations, rewards, done, infos = env.step(_in_turn(env.action_masks(), turn))
        digest.add(observations, rewards, done)
        for row in np.flatnonzero(done):
            digest.add(infos[row]["terminal_observation"], infos[row]["TimeLimit.truncated"])


def make_vec(game, digest, opponent):
    """The learner is asked for its forced moves too."""
    keywords = {"opponents": _agent(opponent, digest), "skip_forced": False, "max_steps": 200}
    env = gymnasium.make_vec(f"card_envs/{game}-v0", 12, players=5, **keywords)
    infos = env.reset(seed=4)[1]
    for turn in range(100):
        *arrays, infos = env.step(_in_turn(infos["action_mask"], turn))
        digest.add(*arrays, infos["action_mask"], infos["seat"])


def evaluation(game, digest, agent, opponent):
    agents = _agent(agent, digest), _agent(opponent, digest)
    result = evaluate(game, *agents, games=48, seed=5, max_steps=400)
    digest.add(np.round([*result.seat_win_rates, result.truncated_rate, result.mean_steps], 6))


RUNS = [
    "tables",
    "aec",
    *(
        f"{env} {opponent}"
        for env in ("vec_env", "make_vec")
        for opponent in ("random", "heuristic", "ppo-v1", "user")
    ),
    "evaluation heuristic heuristic",
    "evaluation heuristic random",
    "evaluation user heuristic",
    "evaluation random user",
    "evaluation user ppo-v1",
    "evaluation ppo-v1 ppo-v1",
    "evaluation ppo-v1:greedy heuristic",
]


def outcome(game, run):
    (name, *agents), digest = run.split(), Digest()
    globals()[name](game, digest, *agents)
    return str(digest)
