"""Trading Poker."""

from dataclasses import replace
from pathlib import Path

from card_envs.core.cards import CARDS
from card_envs.engine.game import Game
from card_envs.engine.options import RANDOM_START, STEP_LIMIT, Option, Rules, players_option
from card_envs.games.trading_poker import (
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
from card_envs.games.trading_poker.resample import resample, resample_from
from card_envs.text.cards import card_in_words


def _steps_for_match(options: Rules) -> int:
    return int(STEP_LIMIT.default_under(options) * options["target_points"])


def _public_action(action: str) -> str:
    return "give" if action.startswith("give ") else action


GAME = Game(
    name="trading_poker",
    version=0,
    title="Trading Poker",
    summary="Trade with a pile and with other players until you hold five in a row of one suit.",
    options=(
        players_option(4, rules.SEATS),
        Option("wash", True, "each seat may wash its hand once a round"),
        Option("target_points", 1, "points that win the match", 1, rules.MOST_POINTS),
        RANDOM_START,
        replace(
            STEP_LIMIT,
            default=_steps_for_match,
            meaning=f"{STEP_LIMIT.meaning}; the default is for each of `target_points`",
        ),
    ),
    actions=rules.ACTIONS,
    state=rules.STATE,
    layout=observation.LAYOUT,
    deal=rules.deal,
    allow_actions=rules.allow_actions,
    apply=rules.apply,
    observe=observation.observe,
    resample=resample,
    resample_from=resample_from,
    progress=rules.progress,
    cards_add_up=invariants.cards_add_up,
    hands=position.all_hands,
    view=position.view,
    describe=text.describe,
    write_position=position.write_position,
    read_position=position.read_position,
    symmetry=symmetry.symmetry,
    cards=CARDS,
    statistics=statistics.NAMES,
    tally=statistics.tally,
    public_action=_public_action,
    furnish=scene.furnish,
    recall=text.recall,
    narrate=text.narrate,
    explain=text.explain,
    question=guidance.question,
    why_not=guidance.why_not,
    can_cancel=guidance.can_cancel,
    name_card=card_in_words,
    mid_move=text.mid_move,
    winning_cards=text.winning_cards,
    round_points="points",
    single_round={"target_points": 1},
    shorthand=text.shorthand,
    typing_tip=text.TYPING_TIP,
    rulebook=Path(__file__).with_name("rulebook.md"),
)
