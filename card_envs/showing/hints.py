"""An agent's advice, from the knowledge of the seat to move alone."""

from card_envs.agents import Decisions, choose
from card_envs.engine.decisions import Agent, name_of
from card_envs.engine.table import Table
from card_envs.showing.half_moves import can_cancel
from card_envs.text.narration import meaning
from card_envs.text.plain import printable

_VALUED, _LIKELIEST = 5, 3


def hint(adviser: Agent, table: Table, seed: int) -> str:
    """The adviser's whole move, with its values or its probabilities if it has any."""
    game, legal = table.definition, table.legal_actions()
    if hasattr(adviser, "assess") and not hasattr(adviser, "action_values"):
        (chances,), _ = adviser.assess(Decisions.at(table, seed))
        best = sorted(legal, key=lambda action: -chances[action])[:_LIKELIEST]
        chosen = best[0]
        advice = ", ".join(f"{game.actions[each]} ({chances[each]:.0%})" for each in best)
    else:
        chosen = game.action_number(choose(adviser, table, seed))
        effect = meaning(game, game.actions[chosen], table.view())
        advice = game.actions[chosen] + f" ({effect})" * bool(effect)
    lines = [printable(f"{name_of(adviser)} suggests: {advice}")]
    if rest := _rest_of_move(adviser, table, chosen, seed):
        lines.append(f"After {game.actions[chosen]}: {', '.join(rest)}")
    if hasattr(adviser, "action_values"):
        (values,) = adviser.action_values(Decisions.at(table, seed))
        best = sorted(legal, key=lambda action: -values[action])[:_VALUED]
        lines.append("Estimated returns (a win is +1; small gaps are noise):")
        lines += [
            f"  {values[each]:+z.2f}  {game.actions[each]}"
            for each in dict.fromkeys([*best, chosen])
            if each in legal
        ]
    return "\n".join(lines)


def _rest_of_move(adviser: Agent, table: Table, action: int, seed: int) -> list[str]:
    """The actions with which the adviser would complete the move that `action` leaves half made."""
    trial = table.copy()
    rest: list[str] = []
    while action in trial.legal_actions():
        trial.play(action)
        if not can_cancel(trial):
            break
        action = choose(adviser, trial, seed + len(rest))
        rest.append(table.action_names[action])
    return rest
