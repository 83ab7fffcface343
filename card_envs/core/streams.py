"""The random streams that branch off a seed: `mix(seed, stream)` seeds one of them.

Records and published results depend on these values, so none may ever change.
"""

HIDDEN_CARDS = 1  # the cards that a position leaves out, or that a resample draws afresh
DEALS = 2  # an evaluation's deals
AUTORESET = 3  # the next deal at one of `Tables`, from the generator as the last game left it
AGENTS = 4  # the seeds that agents get with their decisions
NEXT_EPISODE = 5  # an environment's next deal, from the seed of the last one
LEARNER_SEAT = 6
TRAINING = 7  # stands in for the seed of all that is meant for training, so its deals are others
AUDITED_SEATS = 8  # and upwards, one for each round of the soak test
RANDOM_ACTIONS = 16  # and upwards, one for each call of `Tables.random_actions`
