"""The copy of a policy that follows it as a moving average."""

import copy
import zlib

import torch

from card_envs.training.ppo.policy import SelfPlayPolicy


def frozen_copy(policy: SelfPlayPolicy) -> SelfPlayPolicy:
    """A copy that has no optimiser, and never learns."""
    policy = getattr(policy, "_orig_mod", policy)  # what `torch.compile` has wrapped
    return copy.deepcopy(policy, {id(policy.optimizer): None}).requires_grad_(False).eval()


def move_towards(follower: SelfPlayPolicy, policy: SelfPlayPolicy, share: float) -> None:
    """Move a copy's weights this share of the way to the policy's."""
    # They are paired by their order, since `torch.compile` changes their names.
    pairs = zip(follower.state_dict().items(), policy.state_dict().values(), strict=True)
    follower.load_state_dict(
        {
            name: slow.lerp(fast, share) if slow.is_floating_point() else fast
            for (name, slow), fast in pairs
        }
    )


def checksum(policy: SelfPlayPolicy) -> int:
    """A number that changes with the policy's weights."""
    weights = torch.nn.utils.parameters_to_vector(policy.parameters())
    return zlib.crc32(weights.numpy(force=True).tobytes())
