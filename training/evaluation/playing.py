"""Playing a match's batches, with the same result on any number of workers."""

import json
import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from card_envs.engine.checks import shown
from card_envs.engine.decisions import AgentError, name_of
from card_envs.records.record import Record
from card_envs.training.evaluation.matches import Batch, Match, Played, Stopped
from card_envs.training.evaluation.probes import carries_state
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.parallel.workers import Workers

_log = logging.getLogger("card_envs.evaluation")


def must_play_in_order(matches: Sequence[Match]) -> bool:
    """Whether an agent carries state between games, so that one copy has to play them all."""
    seated = {id(agent): (agent, match) for match in reversed(matches) for agent in match.agents}
    for agent, match in seated.values():
        if carries_state(agent, match.ref, match.rules):
            _log.warning(
                "The agent %s carries state from one game into the next, so this process plays "
                "all games, from the first. To use workers or to resume, let it forget at "
                "decisions.starts, and take its luck from decisions.seeds.",
                shown(name_of(agent)),
            )
            return True
    return False


def play_batches(match: Match, deals: int, workers: Workers) -> Generator[Batch]:
    """Each batch of so many deals, in order. Close it to stop early."""
    if workers.elsewhere and must_play_in_order([match]):
        workers = Workers()
    return workers.run(match.play, match.batches(deals))


def play_all(
    match: Match, deals: int, workers: Workers, keep: Callable[[list[Record]], object] | None = None
) -> tuple[Played, AgentError | None]:
    """Play up to the first failure. `keep` is handed each batch's records."""
    parts = []
    with closing(play_batches(match, deals, workers)) as batches:
        for batch in batches:
            parts.append(batch.played)
            if keep:
                keep(batch.records)
            if batch.failure:
                break
    return Played.joined(parts), batch.failure


def play_together(match: Match, deals: range, ranks: Ranks) -> Played:
    """Each process of a run plays its share of the deals, and all get the results of all."""
    share, parts = ranks.share(len(deals)), []
    own = deals[share.start : share.stop]
    for each in match.batches(len(own)):
        batch = match.play(own[each.start : each.stop])
        if batch.failure:
            raise Stopped(batch.failure) from batch.failure.__cause__
        parts.append(batch.played.as_lists())
    texts = ranks.gather(json.dumps(parts).encode())
    return Played.joined([Played.of_lists(*each) for text in texts for each in json.loads(text)])
