"""The cards that win a round or a game, which their holder shows to the table."""

from card_envs.drawing.pictures import with_winning_cards
from card_envs.drawing.shapes import Scene
from card_envs.engine.game import States
from card_envs.engine.table import Origin, Table


def winning_cards(table: Table, before: States) -> dict[int, list[str]]:
    """The cards with which each seat won by the table's last action, given the states before it."""
    game = table.definition
    if not game.winning_cards or not table.actions_played:
        return {}
    trial = Table.from_origin(table.ref, table.checked_rules, Origin(before))
    for option, value in game.single_round.items():  # or a new deal would sweep the hands away
        trial.states[option] = value
    trial.play(table.actions_played[-1])
    if not trial.winners:
        return {}
    earlier, later = trial.history(0)
    return game.winning_cards(earlier["view"], later["view"], game.hands(trial.states[0]))


def with_showdown(scene: Scene, table: Table, before: States) -> Scene:
    """A picture of the table, with the cards that have just won, if any, laid over its middle."""
    shown = winning_cards(table, before)
    return with_winning_cards(scene, table.definition, table.view(0), shown) if shown else scene
