"""Playing at a table while a referee watches."""

import json

from card_envs import IllegalMove
from tests.referees import jack_change_it, trading_poker, traffic, truckin

REFEREES = {
    "jack_change_it": jack_change_it,
    "traffic": traffic,
    "truckin": truckin,
    "trading_poker": trading_poker,
}
MEMORY = {"not_in_suit", "missed_ranks", "ruled_out", "spared"}
MEMORY |= {"wanted", "offered", "refused", "received", "given", "dealt_made"}
UNORDERED = {"pile", "flex", "meld", "washed"}
EACH_UNORDERED = {"hands", "aside", "terms", "known"}


def essentials(position):
    """What the rules settle: no memory, and no order where they give none."""
    kept = {key: value for key, value in position.items() if key not in MEMORY}
    kept |= {key: sorted(kept[key]) for key in UNORDERED & kept.keys()}
    kept |= {key: [sorted(part) for part in kept[key]] for key in EACH_UNORDERED & kept.keys()}
    if kept["winners"]:
        del kept["seat"]
    return kept


def is_over(position):
    return bool(position["winners"]) or position["steps"] >= position["rules"]["max_steps"]


def returns(position):
    players, winners = len(position["hands"]), position["winners"]
    if not winners:
        return [0] * players
    shares = [(seat in winners) / len(winners) for seat in range(players)]
    return [(players * share - 1) / (players - 1) for share in shares]


def judge_move(table, action, position=None):
    """Play one action, or see it refused, as the referee says. Returns the next position."""
    referee, position = REFEREES[table.game], position or table.position()
    allowed = set() if is_over(position) else referee.legal(position)
    assert {table.action_names[number] for number in table.legal_actions()} == allowed
    assert allowed or is_over(position)
    if referee is traffic and allowed:
        allowed |= traffic.misplays(position)
    expected = json.loads(json.dumps(position))
    try:
        table.play(action)
    except IllegalMove:
        assert action not in allowed
        assert table.position() == position
        return position
    assert action in allowed
    outcome = table.position()
    referee.apply(expected, action, outcome)
    expected["steps"] += 1
    assert essentials(outcome) == essentials(expected), f"after {action!r} at {position}"
    assert table.done == is_over(outcome)
    assert table.returns == returns(outcome)
    return outcome


def judge_play(table, choose, decisions):
    """Play on for that many tries at most. `choose` names an action. Returns the names."""
    position, actions = table.position(), []
    while not table.done and len(actions) < decisions:
        actions.append(choose(table))
        position = judge_move(table, actions[-1], position)
    return actions


def at_random(chance, stray=0.0):
    """Chooses a legal action, or with the chance `stray` any action."""

    def choose(table):
        if chance.random() < stray:
            return chance.choice(table.action_names)
        return table.action_names[chance.choice(table.legal_actions())]

    return choose
