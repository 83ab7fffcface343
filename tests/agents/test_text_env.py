"""Training a language model: the text environment, and records as chats."""

import json

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import card_envs
from card_envs import Table
from card_envs.agents import choose
from card_envs.agents.text import messages, prompt, read_move
from card_envs.records import Record, write_chats, write_records


def test_it_passes_gymnasiums_check_and_can_be_vectorized():
    check_env(card_envs.text_env("traffic"), skip_render_check=True)
    envs = gymnasium.vector.SyncVectorEnv([lambda: card_envs.text_env("traffic")] * 2)
    prompts, info = envs.reset(seed=0)
    assert prompts == tuple(prompt(env.table) for env in envs.envs)
    info = envs.step((info["legal_moves"][0][0], "♥?"))[-1]
    assert info["unusable"].tolist() == [False, True]


def test_it_plays_the_game_of_gym_env_with_the_same_prompts():
    text = card_envs.text_env("jack_change_it", moves=3, players=2)
    plain = card_envs.gym_env("jack_change_it", players=2)
    (asked, info), ended = text.reset(seed=5), False
    plain.reset(seed=5)
    while not ended:
        assert asked == prompt(plain.table, moves=3)
        assert info["messages"] == messages(plain.table, moves=3)
        move = info["legal_moves"][-1]
        asked, reward, ended, cut, info = text.step(f"Let me see.\nMove: {move}")
        assert (reward, ended, cut) == plain.step(move)[1:4]
    assert (abs(reward), asked, info["legal_moves"]) == (1, plain.table.text(plain.seat), [])


def test_only_a_second_unusable_reply_in_a_row_forfeits():
    env = card_envs.text_env("traffic")
    env.reset(seed=0)
    for _ in range(2):
        asked, reward, ended, _, info = env.step("No idea.")
        assert (reward, ended, info["unusable"]) == (0, False, True)
        assert "Your last reply could not be used. It has no line" in asked
        assert not env.step(info["legal_moves"][0])[-1]["unusable"]
    env.step("No idea.")
    assert env.step("No idea.")[1:4] == (-1, True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("draw")


def test_records_become_chats_that_the_parser_reads(tmp_path):
    table, file = Table("jack_change_it", seed=1, players=2), tmp_path / "chats.jsonl"
    while not table.done:
        table.play(choose("random", table, seed=table.steps))
    record = Record.of(table, ["first", "second"])
    write_records(games := tmp_path / "games.jsonl", [record])

    def check(seats, **options):
        write_chats(file, games, **options)
        chats = [json.loads(line)["messages"] for line in file.read_text().splitlines()]
        steps = zip(record.actions, record.tables(), strict=False)
        due = [(move, at) for move, at in steps if at.seat in seats and at.legal_actions()[1:]]
        assert due
        for (*asked, reply), (move, at) in zip(chats, due, strict=True):
            assert (asked, reply["role"]) == (messages(at), "assistant")
            assert at.action_names[read_move(at, reply["content"])] == move

    check([0, 1])
    check([1], agent="second")
    check(table.winners, winners_only=True)
    with pytest.raises(ValueError, match="Did you mean 'second'"):
        write_chats(file, [record], agent="secnd")
    with pytest.raises(ValueError, match="would replace the records"):
        write_chats(games, games)
