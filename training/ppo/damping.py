"""How much of the KL penalty a game needs, and how far back the average policy reaches."""

import math
from dataclasses import dataclass

_FALL = 2.0  # in natural logarithms, over one span of the moving average
_LEAST = 0.02
_OUTGROWN = 4  # times the span at which a share was found, from which on it says too little


@dataclass
class Damping:
    """The KL penalty's share, which falls until the policy gets a set distance from its average.

    Where advantages stand out from the noise, the policy moves fast, overshoots, and needs all of
    it. Where luck drowns them, the same penalty would all but stop learning. It starts high, since
    a policy that has collapsed onto one action does not recover.

    Saved models name this class, and checkpoints its fields.
    """

    share: float = 1.0
    settled: bool = False
    least: float = _LEAST
    end: int = 0
    """The timesteps that the model will have learnt from, as last planned."""
    span: float = 0.0
    """The timesteps that the moving average spans."""
    first_span: float = 0.0
    """The span with which the share began to fall."""

    def plan(self, done: int, end: int, longest: int) -> bool:
        """Suit the span to a run that goes on to `end`. True if the share must be found anew.

        A short run needs a short average, or it could not move. But no policy gets far from that,
        so the share falls in any game, and a much longer run can't go by it. A run that has been
        extended may be again, so its average spans all that it has done.
        """
        if end > self.end:
            self.end, self.span = end, max(end / 10, done)
        self.span = min(self.span, longest)
        if self.span < _OUTGROWN * self.first_span:
            return False
        self.least = self.share if self.settled else self.least
        self.share, self.settled, self.first_span = 1.0, False, self.span
        return True

    def follow(self, divergence: float, target: float, spans: float) -> None:
        """Take in an update that left this divergence, and lasted so many spans."""
        self.settled = self.settled or divergence >= target
        if not self.settled:
            self.share = max(self.least, self.share * math.exp(-_FALL * spans))
