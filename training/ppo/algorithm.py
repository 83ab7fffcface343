"""PPO in self-play. MaskablePPO's `learn` alternates `collect_rollouts` and `train`."""

import math
from collections.abc import Callable
from statistics import fmean
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import FloatSchedule, explained_variance
from torch import Tensor, nn

from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.provenance import Provenance, met_through
from card_envs.agents.networks.sampling import Masks, Order, sample
from card_envs.core.chance import SEEDS, mix
from card_envs.engine.checks import choice, real_number, shown, whole_number
from card_envs.engine.decisions import Agent
from card_envs.engine.game_batch import Numbers
from card_envs.selfplay import Rollout
from card_envs.selfplay.trajectories import Trajectories
from card_envs.training.parallel.ranks import ALONE, Ranks
from card_envs.training.ppo.copies import checksum, frozen_copy, move_towards
from card_envs.training.ppo.damping import Damping
from card_envs.training.ppo.env import SelfPlayEnv
from card_envs.training.ppo.exploration import kinds_of, neglect
from card_envs.training.ppo.legal import LegalActions
from card_envs.training.ppo.minibatches import Minibatch, minibatches
from card_envs.training.ppo.policy import SelfPlayPolicy
from card_envs.training.ppo.runtime import autocast
from card_envs.training.ppo.scaling import input_scale
from card_envs.training.ppo.sharing import average_gradients, take_over_weights
from card_envs.training.settings import DEFAULTS, PRECISIONS
from card_envs.training.settings.implied import IF_SHORT

_SMOOTHING = 0.02  # of a teacher's choice goes to all legal actions, so that PPO has some to try
_IMITATION_BATCH = 256

Loss = tuple[Tensor, dict[str, Tensor]]


class SelfPlayPPO(MaskablePPO):
    """MaskablePPO that learns from every seat that it plays, each with its own return.

    `env` is a `SelfPlayEnv`, or a game's name. The other arguments are MaskablePPO's, with defaults
    that suit these games, and `ent_coef` may be a schedule. These are new:

    - `kl_coef` weighs the KL penalty towards `average_policy`, a moving average of the weights
      over about `average_steps` timesteps, or fewer in a short run. It keeps self-play from
      going round in circles, and may be a schedule.
    - `kl_target`: the penalty falls until the divergence first reaches this. 0 keeps it fixed.
    - `exploration` keeps each kind of action at this share of even use. It may be a schedule.
    - `sample_share` is the share of each rollout that an epoch draws, large advantages first.
    - `precision` is "float32", "bfloat16", or "auto" for bfloat16 where the processor has it.
    - `ranks`, from `data_parallel`, makes it one of several processes that share gradients.

    A subclass adds a loss with `auxiliary_loss`, and layers for it with `make_auxiliary`.
    """

    policy_aliases: ClassVar[dict[str, Any]] = {"MlpPolicy": SelfPlayPolicy}
    whole_games: ClassVar[bool] = False
    needs_hands: ClassVar[bool] = False
    """Whether each minibatch is to have `hands`."""
    auxiliary: nn.Module
    """What `make_auxiliary` gave."""
    policy: SelfPlayPolicy
    average_policy: SelfPlayPolicy
    rollout_buffer: Rollout  # type: ignore[assignment]
    env: SelfPlayEnv
    _last_obs: Any

    def __init__(
        self,
        policy: str | type[SelfPlayPolicy],
        env: SelfPlayEnv | str,
        learning_rate: float | Schedule = 4e-3,
        n_steps: int = DEFAULTS["rollout"],
        batch_size: int | None = DEFAULTS["batch"],
        n_epochs: int = DEFAULTS["epochs"],
        gamma: float = 0.998,
        gae_lambda: float = 0.7,
        *,
        ent_coef: float | Schedule = IF_SHORT["entropy"],
        vf_coef: float = 2.0,  # shares of a win vary a quarter as much as returns of -1 and 1
        kl_coef: float | Schedule = IF_SHORT["kl_penalty"],
        kl_target: float = DEFAULTS["kl_target"],
        average_steps: int = DEFAULTS["average_steps"],
        exploration: float | Schedule = 0.0,
        sample_share: float = IF_SHORT["sample_share"],
        precision: str = DEFAULTS["precision"],
        ranks: Ranks = ALONE,
        **kwargs: Any,
    ) -> None:
        if kwargs.get("rollout_buffer_class") or kwargs.get("rollout_buffer_kwargs"):
            raise ValueError("SelfPlayPPO keeps each seat's own trajectory, and takes no buffer.")
        self.kl_coef = kl_coef if callable(kl_coef) else real_number("kl_coef", kl_coef, 0, 100)
        self.kl_target, self.damping = real_number("kl_target", kl_target, 0, 100), Damping()
        self.average_steps = whole_number("average_steps", average_steps, 1, 10**12)
        self.exploration = (
            exploration if callable(exploration) else real_number("exploration", exploration, 0, 1)
        )
        self.provenance: Provenance = {}
        self.sample_share = real_number("sample_share", sample_share, 0.01, 1)
        self.precision = choice("precision", precision, PRECISIONS)
        if not isinstance(ranks, Ranks):
            raise ValueError(f"ranks is what data_parallel passes in, not {shown(ranks)}.")
        self.ranks = ranks
        self._earlier_timesteps = 0  # those that `reset_num_timesteps` took off the count
        self._teacher: Agent | None = None
        self._anchor: SelfPlayPolicy | None = None
        tables = SelfPlayEnv(env) if isinstance(env, str) else env
        basics = learning_rate, n_steps, batch_size, n_epochs, gamma, gae_lambda
        super().__init__(policy, tables, *basics, ent_coef=ent_coef, vf_coef=vf_coef, **kwargs)  # type: ignore[arg-type]

    def collect_rollouts(
        self,
        env: Any,
        callback: BaseCallback,
        rollout_buffer: Any,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        """Play a rollout into `rollout_buffer`. Callbacks then hear of each of its steps."""
        if not use_masking:
            raise ValueError("SelfPlayPPO plays legal actions only. Leave use_masking out.")
        callback.on_rollout_start()
        met = {*self.provenance.get("met", ()), *met_through(self.env.agents())}
        self.provenance["met"] = sorted(met)
        if self.num_timesteps == self._num_timesteps_at_start:
            self._adopt_new_weights()
            take_over_weights(self.ranks, self.average_policy)
        take_over_weights(self.ranks, self.policy, self.auxiliary)
        self.policy.set_training_mode(False)
        steps, stopped = self._play(), False
        callback.update_locals(locals() | {"rollout_buffer": self.rollout_buffer})
        for step in steps:
            self.num_timesteps += self.n_envs * self.ranks.size
            callback.update_locals(step)
            if stopped := not callback.on_step():
                break
            ended = np.flatnonzero(step["dones"])[-self._stats_window_size :]
            self._update_info_buffer([step["infos"][row] for row in ended])
        if self.ranks.any(stopped):
            return False
        callback.on_rollout_end()
        return True

    @torch.no_grad()
    def _play(self) -> list[dict[str, Any]]:
        """Play `n_steps` at every table, and give the local variables of each for callbacks."""
        if not self.env.stands_at(self._last_obs):  # another has moved the tables, or Ctrl-C came
            self._trajectories, self._last_obs = Trajectories(self.whole_games), self.env.reset()
        steps = [self._step(self.policy) | {"n_steps": index} for index in range(self.n_steps)]
        columns: dict[str, Any] = self._trajectories.take(self.gamma, self.gae_lambda)
        self._taught = columns.pop("taught")
        self.rollout_buffer = Rollout(**columns)
        return steps

    def _step(self, policy: SelfPlayPolicy) -> dict[str, Any]:
        """Decide once at every table, and give the local variables that MaskablePPO would have."""
        env, observations = self.env, self._last_obs
        masks, seeds = env.action_masks(), self._sampling.integers(SEEDS, size=self.n_envs)
        inputs, order = policy.encode(observations)
        with autocast(self.precision, self.device):
            logits, values = policy.outputs(inputs)
        choices = logits.numpy(force=True), order, masks.view(np.int8)
        actions, log_probs = self.choose(*choices, seeds)
        decisions = {
            "observations": observations,
            "masks": masks,
            "actions": actions,
            "log_probs": log_probs,
            "values": values.numpy(force=True),
            "tables": np.arange(self.n_envs),
            "seats": env.seats,
            "taught": self._lesson(actions, *choices),
        }
        if self.needs_hands:
            decisions["hands"] = env.hands_from_mover()
        new_obs, rewards, dones, infos = env.step(actions)
        paid = env.shares.copy()
        paid[decisions["tables"], decisions["seats"]] = rewards  # a subclass may have changed them
        self._trajectories.add(decisions, paid, dones, np.zeros_like(dones))
        self._last_obs, self._last_episode_starts = new_obs, dones
        rewards.flags.writeable = False  # the returns are found before a callback could shape them
        return decisions | {
            "obs_tensor": torch.as_tensor(observations, device=self.device),
            "action_masks": masks,
            "values": values[:, None],
            "log_probs": torch.as_tensor(log_probs, device=self.device),
            "new_obs": new_obs,
            "rewards": rewards,
            "dones": dones,
            "infos": infos,
        }

    def choose(
        self, logits: Floats, order: Order, masks: Masks, seeds: Numbers
    ) -> tuple[Numbers, Floats]:
        """The actions to play while learning, and their log-probabilities."""
        return sample(logits, order, masks, seeds)

    def _lesson(self, actions: Numbers, logits: Floats, order: Order, masks: Masks) -> NDArray[Any]:
        """What a loss finds in `_taught` for these decisions: here, what the teacher would do."""
        return self.env.ask(self._teacher) if self._teacher else actions

    def train(self) -> None:
        """Learn from `rollout_buffer`, and move the average towards the new weights."""
        figures = self._update()
        spans = self.n_steps * self.n_envs * self.ranks.size / self.damping.span
        if "kl_to_average" in figures:
            self.damping.follow(figures["kl_to_average"], self.kl_target, spans)
            self.logger.record("train/kl_coef", self.now(self.kl_coef) * self.damping.share)
        move_towards(self.average_policy, self.policy, 1 if self._teacher else -math.expm1(-spans))
        self._checksums = checksum(self.policy), checksum(self.average_policy)
        self.provenance["steps"] = self._earlier_timesteps + self.num_timesteps

    def _adopt_new_weights(self) -> None:
        """If weights were put into `policy` alone, start the average from them."""
        policy, average = self._checksums
        if checksum(self.policy) != policy and checksum(self.average_policy) == average:
            self.average_policy = frozen_copy(self.policy)
        self._checksums = checksum(self.policy), checksum(self.average_policy)

    def _update(self) -> dict[str, float]:
        """Take the gradient steps, and give the means of their figures."""
        policy, rollout, optimizer = self.policy, self.rollout_buffer, self.policy.optimizer
        if not np.isfinite(rollout.advantages).all():
            raise self._diverged(math.nan)
        policy.set_training_mode(True)
        self._update_learning_rate(optimizer)
        loss_of, share = self.loss, self.sample_share
        size = self.batch_size or int(self.ranks.sum(np.array([len(rollout)]))[0])
        if self._teacher:
            loss_of, size, share = self._imitation_loss, _IMITATION_BATCH, 1
        epochs = 1 if self._teacher else self.n_epochs
        parameters, seen = [*policy.parameters(), *self.auxiliary.parameters()], []
        drawing = epochs, size, share, self._shuffling, self.normalize_advantage, self.device
        for batch in minibatches(rollout, *drawing, self.ranks):
            optimizer.zero_grad()
            own, rows = (self._backward(loss_of, batch), len(batch.rows)) if batch else ({}, 0)
            if not (figures := average_gradients(self.ranks, parameters, own, rows)):
                continue
            seen.append(figures)
            if self.target_kl and figures.get("approx_kl", 0) > 1.5 * self.target_kl:
                break
            norm = nn.utils.clip_grad_norm_(parameters, self.max_grad_norm).item()
            if not math.isfinite(figures["loss"] + norm):
                raise self._diverged(figures["loss"] + norm)
            with autocast(self.precision, self.device):  # Muon multiplies matrices
                optimizer.step()
        self._n_updates += epochs
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/clip_range", self.now(self.clip_range))
        if len(rollout):  # at first, every decision may still wait for its sequel
            explained = explained_variance(rollout.values, rollout.returns)
            self.logger.record("train/explained_variance", explained)
        names = dict.fromkeys(name for each in seen for name in each)
        summary = {name: fmean(each[name] for each in seen if name in each) for name in names}
        for name, mean in summary.items():
            self.logger.record(f"train/{name}", mean)
        return summary

    def _backward(self, loss_of: Callable[[Minibatch], Loss], batch: Minibatch) -> dict[str, float]:
        """Find a minibatch's gradients, and give the means of its figures."""
        with autocast(self.precision, self.device):
            loss, figures = self._with_auxiliary(loss_of, batch)
        loss.backward()
        means = (torch.stack(list(figures.values())).detach() @ batch.weights).tolist()
        return dict(zip(figures, means, strict=True), loss=loss.item())

    def _with_auxiliary(self, loss_of: Callable[[Minibatch], Loss], batch: Minibatch) -> Loss:
        if self.rollout_buffer.hands is not None:
            hands = self.rollout_buffer.hands.take(batch.rows, axis=0)
            batch = batch._replace(hands=self.policy.canonical_hands(batch.observations, hands))
        if type(self).auxiliary_loss is SelfPlayPPO.auxiliary_loss:
            return loss_of(batch)
        features: list[Tensor] = []
        with self.policy.action_net.register_forward_pre_hook(lambda _, x: features.extend(x)):
            loss, figures = loss_of(batch)
        added = self.auxiliary_loss(batch, features[0])
        if not isinstance(added, Tensor) or added.shape != batch.weights.shape:
            raise ValueError(
                f"auxiliary_loss must give a tensor with a loss for each of {len(batch.rows)} "
                f"decisions, not {shown(getattr(added, 'shape', added))}. Leave out the mean."
            )
        return loss + (batch.weights * added).sum(), figures | {"auxiliary_loss": added.float()}

    def make_auxiliary(self, features_dim: int) -> nn.Module:
        """Layers of your own, which become `auxiliary`. They learn and are saved."""
        return nn.Identity()

    def auxiliary_loss(self, batch: Minibatch, features: Tensor) -> Tensor:
        """A loss of your own for each decision. `features` is the policy's last hidden layer."""
        return torch.zeros_like(batch.weights)

    def _diverged(self, loss: float) -> ValueError:
        return ValueError(
            f"The loss became {loss} at step {self.num_timesteps:,}. "
            "Lower the learning rate, or look for a fault in the network."
        )

    def loss(self, batch: Minibatch) -> Loss:
        """The loss, and each decision's part in the figures that are logged."""
        inputs, order = self.policy.encode(batch.observations)
        legal, clip = LegalActions(order, batch.masks, self.device), self.now(self.clip_range)
        logits, values = self.policy.outputs(inputs)
        logs = legal.log_softmax(logits)

        log_ratio = legal.pick(logs, batch.actions) - batch.log_probs
        ratio, advantages = log_ratio.exp(), batch.advantages
        policy_loss = -torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip))

        if self.clip_range_vf is not None:
            reach = self.now(self.clip_range_vf)
            values = batch.values + (values - batch.values).clamp(-reach, reach)
        value_loss = (values - batch.returns).square()

        # Entropy is the KL divergence from uniform play, negated. An anchor takes that one's place.
        chances = logs.exp()
        surplus = logs - legal.log_softmax(self._anchor.logits(inputs)) if self._anchor else logs
        entropy_loss = legal.sum(chances * surplus)
        losses = policy_loss + self.vf_coef * value_loss + self.now(self.ent_coef) * entropy_loss
        figures = {
            "approx_kl": ratio.detach() - 1 - log_ratio.detach(),
            "clip_fraction": ((ratio.detach() - 1).abs() > clip).float(),
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
        }
        if kl_coef := self.now(self.kl_coef) * self.damping.share:
            average = legal.log_softmax(self.average_policy.logits(inputs))
            # The mean of both directions. The usual one alone lets go of an action once it is rare.
            figures["kl_to_average"] = legal.sum((chances - average.exp()) * (logs - average)) / 2
            losses = losses + kl_coef * figures["kl_to_average"]
        if least := self.now(self.exploration):
            losses = losses + neglect(legal, self._kinds, chances, batch.weights, least)
        return (batch.weights * losses).sum(), figures

    def _imitation_loss(self, batch: Minibatch) -> Loss:
        """Cross-entropy with the teacher's choices, in positions that our own play reached."""
        inputs, order = self.policy.encode(batch.observations)
        legal = LegalActions(order, batch.masks, self.device)
        logits, values = self.policy.outputs(inputs)
        logs = legal.log_softmax(logits)
        imitation_loss = -legal.pick(logs, self._taught[batch.rows])
        spread = -legal.sum(logs) / legal.sum(torch.ones_like(logs))
        value_loss = (values - batch.returns).square()
        losses = imitation_loss.lerp(spread, _SMOOTHING) + self.vf_coef * value_loss
        figures = {"imitation_loss": imitation_loss, "value_loss": value_loss}
        return (batch.weights * losses).sum(), figures

    def now(self, schedule: Any) -> float:
        """A schedule's value at this point of the run."""
        return float(FloatSchedule(schedule)(self._current_progress_remaining))

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """Stop at 0: the last rollout may overshoot, and a linear schedule would turn negative."""
        self._current_progress_remaining = max(0.0, 1 - num_timesteps / total_timesteps)

    def guide(self, teacher: Agent | None, anchor: SelfPlayPolicy | None) -> None:
        """While there is a teacher, imitate it. With an anchor, the entropy bonus pulls to that."""
        self._teacher, self._anchor = teacher, anchor

    # The rest is what Stable-Baselines3 needs to set a model up, save it and load it.

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seed the global generators, the model's own sampling, and the tables' next deals."""
        if seed is not None:
            super().set_random_seed(seed)
            self._seed_sampling(seed)

    def _seed_sampling(self, seed: int) -> None:
        """A model that has learnt does not draw again what it began with."""
        random = np.random.default_rng([seed, self._n_updates])
        self._sampling, self._shuffling = random.spawn(2 * self.ranks.rank + 2)[-2:]

    def get_parameters(self) -> dict[str, dict[str, Any]]:
        """The state of the policy, of its optimiser and of its average."""
        self._adopt_new_weights()
        return super().get_parameters()

    def set_parameters(self, *args: Any, **kwargs: Any) -> None:
        """Load what `get_parameters` or `save` gave. The average follows a policy given alone."""
        super().set_parameters(*args, **kwargs)
        self._adopt_new_weights()

    @staticmethod
    def _wrap_env(env: Any, *unused: Any, **also_unused: Any) -> SelfPlayEnv:
        if not isinstance(env, SelfPlayEnv):
            raise ValueError(
                f"SelfPlayPPO needs a SelfPlayEnv with no wrapper, not a {type(env).__name__}. "
                "It scales its inputs and logs its games itself."
            )
        return env

    def _setup_model(self) -> None:
        if not issubclass(self.policy_class, SelfPlayPolicy):
            raise ValueError(f'The policy must be "MlpPolicy", not {shown(self.policy_class)}.')
        self._setup_lr_schedule()
        self.set_random_seed(self.seed)
        if self.seed is None:  # the global generator decides, as for MaskablePPO
            self._seed_sampling(int(torch.randint(2**32, ())))
        spaces = self.observation_space, self.action_space
        self.policy = self.policy_class(*spaces, self.lr_schedule, **self.policy_kwargs)
        if self.env is not None:
            relabel, game = self.policy.relabel, self.policy.game.id
            relabel.rescale(input_scale(game, self.env.variants, relabel.canonicalizer))
        self.policy.to(self.device)
        self.average_policy = frozen_copy(self.policy)
        self._checksums = checksum(self.policy), checksum(self.average_policy)
        self._kinds = kinds_of(self.policy.game.actions)
        self.auxiliary = self.make_auxiliary(self.policy.mlp_extractor.latent_dim_pi).to(
            self.device
        )
        self.policy.optimizer.param_groups[0]["params"] += self.auxiliary.parameters()
        self.clip_range = FloatSchedule(self.clip_range)
        self.rollout_buffer = None  # type: ignore[assignment]

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        *rest: Any,
        **keywords: Any,
    ) -> tuple[int, BaseCallback]:
        if self.env is None:
            raise ValueError("To learn, the model needs tables: load(path, env=SelfPlayEnv(...)).")
        if reset_num_timesteps or self._last_obs is None:  # the tables are about to be dealt anew
            self._trajectories = Trajectories(self.whole_games)
            if self._n_updates:  # a loaded model's have the seed that it began with
                self.env.seed(mix(self.env.last_seed, self._n_updates))
            if self.ranks.rank:
                self.env.seed(mix(mix(self.env.last_seed, 0), self.ranks.rank))
        if self.ranks.size > 1:
            self._agree(total_timesteps)
        done = self._earlier_timesteps + self.num_timesteps
        if reset_num_timesteps:
            self._earlier_timesteps = done
        if self.damping.plan(done, done + total_timesteps, self.average_steps):
            self.average_policy = frozen_copy(self.policy)
        return super()._setup_learn(
            total_timesteps, callback, reset_num_timesteps, *rest, **keywords
        )

    def _agree(self, total_timesteps: int) -> None:
        """Refuse processes that would not keep step, and take over the first one's count."""
        weights = sum(each.numel() for each in self.policy.parameters())
        plan = total_timesteps, self.n_envs, self.n_steps, self.batch_size, self.n_epochs, weights
        if len(set(self.ranks.gather(repr(plan).encode()))) > 1:
            raise ValueError("All workers need the same timesteps, tables, batches and network.")
        self.num_timesteps = int(self.ranks.gather(b"%d" % self.num_timesteps)[0])

    def _excluded_save_params(self) -> list[str]:
        in_play = ["_last_obs", "_trajectories", "_taught", "_sampling", "_shuffling"]
        helpers = ["ranks", "_checksums", "_teacher", "_anchor", "_kinds", "auxiliary"]
        return [*super()._excluded_save_params(), *in_play, *helpers]

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        own = ["auxiliary"] if self.auxiliary.state_dict() else []
        return ["policy", "policy.optimizer", "average_policy", *own], []
