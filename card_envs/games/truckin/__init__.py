"""Truckin."""

from pathlib import Path

from card_envs.engine.game import Game
from card_envs.engine.options import RANDOM_START, STEP_LIMIT, Option, Rules, players_option
from card_envs.games.truckin import (
    guidance,
    invariants,
    observation,
    position,
    rules,
    scene,
    statistics,
    symmetry,
    text,
)
from card_envs.games.truckin.card_names import HANDLES
from card_envs.games.truckin.cards import CARDS
from card_envs.games.truckin.resample import resample


def _stock_handles(options: Rules) -> list[str]:
    return list(HANDLES[: options["players"]])


def _check_rules(options: Rules) -> None:
    if len(options["handles"]) != options["players"]:
        raise ValueError(
            f"In truckin, handles must have one name for each of the {options['players']} "
            f"players, not {len(options['handles'])}."
        )


GAME = Game(
    name="truckin",
    version=0,
    title="Truckin",
    summary="Complete routes by melding a rig, a city and a haul, while the police break melds up.",
    options=(
        players_option(2, rules.SEATS),  # seven hands can hold the whole deck, and play locks up
        Option("routes", 5, "routes to win", 1, rules.MOST_ROUTES),
        Option("handles", _stock_handles, "a CB nickname for each seat, shown in renders"),
        RANDOM_START,
        STEP_LIMIT,
    ),
    actions=rules.ACTIONS,
    state=rules.STATE,
    layout=observation.LAYOUT,
    deal=rules.deal,
    allow_actions=rules.allow_actions,
    apply=rules.apply,
    observe=observation.observe,
    resample=resample,
    progress=rules.progress,
    cards_add_up=invariants.cards_add_up,
    hands=position.hands,
    view=position.view,
    describe=text.describe,
    write_position=position.write_position,
    read_position=position.read_position,
    symmetry=symmetry.symmetry,
    cards=CARDS,
    statistics=statistics.NAMES,
    tally=statistics.tally,
    check_rules=_check_rules,
    furnish=scene.furnish,
    recall=text.recall,
    narrate=text.narrate,
    explain=text.explain,
    question=guidance.question,
    why_not=guidance.why_not,
    can_cancel=text.mid_move,
    mid_move=text.mid_move,
    winning_cards=text.winning_cards,
    name_card=text.name_card,
    with_cards=text.with_cards,
    seat_names=text.seat_names,
    rulebook=Path(__file__).with_name("rulebook.md"),
)
