"""`card-envs soak` finds nothing in the games, and finds each fault that is planted."""

import json

import numpy as np
import pytest

import card_envs
from card_envs.diagnostics import soak
from card_envs.diagnostics.audit import Audit
from card_envs.engine.registry import GameRef
from card_envs.training.cli import main
from tests.cases import GAMES, Case, every_game, moments
from tests.diagnostics import faulty_game

pytestmark = pytest.mark.usefixtures("fifth_game")


@pytest.fixture
def faulty(register_game):
    register_game("faulty-v0", "tests.diagnostics.faulty_game:GAME")
    return GameRef("faulty")


@every_game
def test_it_plays_every_value_of_every_option(game):
    variants = soak.variants_of(GAMES[game], {}, seed=0)
    for option in GAMES[game].options:
        played = {str(rules[option.name]) for rules in variants}
        if option.name != "max_steps" and option.high:
            assert played == set(map(str, range(option.low, option.high + 1)))
        assert len(played) > 1
    assert {rules["players"] for rules in soak.variants_of(GAMES[game], {"players": 4}, 0)} == {4}


@every_game
def test_the_games_pass_the_checks(game):
    result = soak.play_here(GameRef(game), {}, 400_000, seed=0)
    assert (result.fault, result.counted_cards) == (None, True)
    assert result.won > 0


@every_game
def test_each_game_notices_a_card_that_is_lost_or_doubled(game):
    table = list(moments(Case(game, {}), 1))[1]
    cards_add_up = GAMES[game].cards_add_up
    assert cards_add_up(table.states[0])
    for change in (lambda cards: cards & (cards - 1), lambda cards: cards | (cards + 1)):
        state = table.copy().states[0]
        hands = state["hands"].reshape(-1)
        hands[0] = change(hands[0])
        assert not cards_add_up(state)


def test_it_makes_misplays_where_the_rules_take_them():
    rules = GAMES["traffic"].rules({"misplay_penalty": True})
    audit = Audit(GameRef("traffic"), [rules], seed=0)
    audit.play_round()
    assert np.any(audit._batch.states["sitting_out"])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (faulty_game.LOSES, "The cards don't add up at step 5. Position: {"),
        (faulty_game.COPIES, "The cards don't add up at step 5."),
        (faulty_game.STUCK, "No action is legal at step 4."),
        (faulty_game.TOO_HIGH, "An observation's tricks lies outside its space at step 4."),
        (faulty_game.NEGATIVE, "An observation's played lies outside its space at step 4."),
        (faulty_game.OVERPAYS, "The returns don't sum to zero at step 5."),
        (faulty_game.BAD_RESAMPLE, "The cards don't add up"),
    ],
)
def test_each_check_can_fail(faulty, fault, message):
    assert soak.play_here(faulty, {"fault": faulty_game.NONE}, 20_000, seed=0).fault is None
    assert message in soak.play_here(faulty, {"fault": fault}, 20_000, seed=0).fault


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trafic"], "Did you mean 'traffic'"),
        (["traffic", "--decisions", "0"], "decisions must be a whole number from 1"),
        (["traffic", "--decisions", "1e13"], "to 1,000,000,000,000"),
        (["--players", "2"], "In trading_poker, players must be"),
        (["traffic", "--seed", "-1"], "A seed must be"),
    ],
)
def test_a_mistake_is_refused_before_any_play(arguments, message, capsys):
    assert main(["soak", *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


@pytest.mark.integration
def test_the_command_checks_bounds_and_exits_with_a_fault(faulty, capsys):
    with pytest.raises(SystemExit, match=r"^1$"):
        main(["soak", "faulty", "--rule", f"fault={faulty_game.OVERREACHES}", "--decisions", "1e5"])
    assert "FAULT. Compiled code reached outside an array" in capsys.readouterr().out


@pytest.mark.integration
def test_a_short_soak_of_every_game(capsys):
    assert main(["soak", "--decisions", "5e5", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert list(results) == [f"{game}-v0" for game in (*card_envs.GAMES, "high_card")]
    for result in results.values():
        assert result["fault"] is None
        assert result["decisions"] >= 500_000
        assert result["won"] > 0
        if result["memory_mb"]:
            early, late = result["memory_mb"]
            assert late < early + 20
