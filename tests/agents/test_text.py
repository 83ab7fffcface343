"""Prompts, and the ways in which a language model is called."""

import asyncio
import re
import sys
from types import SimpleNamespace

import pytest

import card_envs
from card_envs import Table
from card_envs.agents import AgentError, choose
from card_envs.agents.text import TextAgent, calling, messages, prompt
from card_envs.records import read_records
from card_envs.training.evaluate import evaluate
from tests.cases import Case, moments


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between retries, which take no time."""
    monkeypatch.setattr(calling, "time", SimpleNamespace(sleep=(taken := []).append))
    return taken


class HTTPError(Exception):
    def __init__(self, status):
        super().__init__(f"HTTP {status}")
        self.status_code = status


def as_async(function):
    async def model(text):
        return function(text)

    return model


def first_move(text):
    return "Move: " + re.search(r"Legal moves:\n- (.*)", text)[1]


def play(function, **options):
    agent = TextAgent(function, "model", rules=False, **options)
    return evaluate("traffic", agent, games=24, players=2, max_steps=12), agent


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_every_key_of_a_view_shows_in_the_prompt(game, monkeypatch):
    """Wherever a key has its value from another moment, the prompt is another."""
    tables = [
        each for seed in (0, 1) for each in moments(Case(game, {}), 20, seed) if not each.done
    ]
    views, hidden = [table.view() for table in tables], set()
    for table, view, other in zip(tables, views, views[7:] + views[:7], strict=True):
        before = prompt(table, rules=False)
        talking = view.get("partner") is not None
        unused = () if talking else ("turn", "terms", "countered", "aside_sizes", "phase")
        for key in (key for key in view if view[key] != other[key] and key not in unused):
            with monkeypatch.context() as patch:
                patch.setattr(Table, "view", lambda *_, new=view | {key: other[key]}: new)
                try:
                    if prompt(table, rules=False) == before:
                        hidden.add(key)
                except (KeyError, IndexError, TypeError):  # it was read, and made no sense
                    pass
    assert hidden == set()


def test_the_prompt_tells_the_talks_and_the_latest_moves_but_no_hidden_card():
    table = Table("trading_poker", 0, wash=False)
    suit = table.view(0)["hand"][0][-1]
    for action in ("ask +1", "want H", "want H", f"offer {suit}", "propose", "refuse", "pile"):
        table.play(action)
    assert "Seat 1 refused to give (times) hearts 1." in prompt(table)
    for _ in range(2):
        table.play(table.legal_actions()[0])
    table.play("done")
    text = prompt(table, rules=False, moves=5)
    assert "Options: wash=false." in text
    assert "Seat 0 wanted (cards) hearts 2; offered (cards) " in text
    assert text.split("oldest first:\n")[1].split("\n\n")[0].splitlines() == [
        "Seat 1 refused seat 0's offer.",
        "Seat 1 went to the pile.",
        *["Seat 1 set a card aside."] * 2,
        "Seat 1 traded 2 cards with the pile.",
    ]
    assert prompt(table.resample(2, 1), rules=False, moves=5) == text


def test_a_batched_function_gets_lists_up_to_the_limit():
    sizes = []

    def model(texts):
        sizes.append(len(texts))
        return [first_move(text) for text in texts]

    assert play(model, batched=True, in_flight=3)[0] == play(first_move)[0]
    assert max(sizes) == 3
    with pytest.raises(AgentError, match="prompts needs as many replies"):
        play(lambda texts: model(texts)[1:], batched=True, in_flight=5)


def test_an_async_function_runs_up_to_the_limit_at_once_also_inside_a_running_loop():
    flying, heights = set(), []

    async def model(text):
        flying.add(token := object())
        heights.append(len(flying))
        for _ in range(len(text) % 5 + 1):
            await asyncio.sleep(0)
        flying.remove(token)
        return first_move(text)

    async def as_in_a_notebook():
        return play(lambda text: model(text), in_flight=3, keep=True)

    (result, agent), (plain, twin) = asyncio.run(as_in_a_notebook()), play(first_move, keep=True)
    assert (result, max(heights)) == (plain, 3)
    assert sorted(map(repr, agent.transcript)) == sorted(map(repr, twin.transcript))


def test_after_a_failure_no_call_starts_and_the_earlier_replies_are_kept():
    calls = []

    async def model(text):
        calls.append(text)
        return first_move(text) if len(calls) < 3 else 1 / 0

    agent = TextAgent(model, in_flight=1, keep=True)
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        evaluate("traffic", agent, games=24)
    assert [each.prompt for each in agent.transcript] == calls[:-1] == calls[:2]


def test_exchanges_are_kept_only_if_asked_and_never_lost_in_workers():
    result, agent = play(lambda text: "No idea.", keep=True)
    assert len(agent.transcript) == result.agent_counts["replies"] > 0
    assert {(each.reply, each.move) for each in agent.transcript} == {("No idea.", None)}
    assert play(first_move)[1].transcript == []
    with pytest.raises(ValueError, match=r"can't be sent to workers: .*keep=True"):
        evaluate("traffic", agent, workers=2)


def test_chat_messages_have_the_words_of_the_prompt():
    table, asked = Table("traffic", seed=1), []
    system, user = chat = messages(table)
    assert (system["role"], user["role"]) == ("system", "user")
    assert prompt(table) == f"{system['content']}\n\n{user['content']}"
    assert messages(table, rules=False) == [user]
    choose(TextAgent(lambda chat: asked.append(chat) or "draw", chat=True), table)
    assert asked == [chat]


def test_an_unusable_reply_is_asked_again_once_with_the_reason():
    table, replies = Table("jack_change_it", seed=1, players=2), ["Move: KS", "Move: Q♥"]
    agent = TextAgent(lambda _: replies.pop(0), keep=True)
    assert table.action_names[choose(agent, table)] == "play QH"
    assert "could not be used. You can't play KS now." in agent.transcript[1].prompt
    assert agent.counts == {"replies": 2, "unusable_replies": 1, "forfeits": 0, "service_errors": 0}


@pytest.mark.parametrize("reply", ["I can't help with that", None])
def test_a_model_that_names_no_move_loses_and_its_games_replay(reply, tmp_path):
    agent, file = TextAgent(lambda _: reply), tmp_path / "games.jsonl"
    result = evaluate("traffic", agent, games=6, players=3, record=file)
    assert (result.win_rate, result.truncated_rate, result.mean_return) == (0, 0, -0.5)
    assert (result.agent_counts["replies"], result.agent_counts["forfeits"]) == (12, 6)
    assert [record.result["done"] for record in read_records(file)] == [False] * 6
    with pytest.raises(AgentError, match="forfeits"):
        choose(agent, Table("traffic", seed=1))


def test_a_learner_wins_when_its_opponent_forfeits():
    env = card_envs.gym_env("traffic", TextAgent(lambda _: ""), players=2, seat=0)
    for seed in (0, 1):
        env.reset(seed=seed)
        while not (step := env.step(env.action_masks().argmax()))[2]:
            pass
        assert step[1] == 1
        assert env.table.steps < 10


def test_other_answers_to_an_unusable_reply_have_to_be_asked_for():
    table = Table("traffic", seed=1)
    assert choose(TextAgent(lambda _: "?", on_unusable="random"), table) in table.legal_actions()
    with pytest.raises(AgentError, match=r"two replies were unusable. It has no line"):
        choose(TextAgent(lambda _: "?", on_unusable="raise"), table)
    with pytest.raises(AgentError, match="must be text"):
        choose(TextAgent(lambda _: 3), table)


@pytest.mark.parametrize("against_itself", [False, True])
def test_no_batch_holds_two_prompts_of_one_deal(against_itself):
    batches = []

    def model(texts):
        batches.append(texts)
        return [f"Batch {len(batches)}.\n{first_move(text)}" for text in texts]

    agent = TextAgent(model, batched=True, keep=True)
    evaluate("traffic", agent, agent if against_itself else "random", 48, max_steps=12)
    deals = {(each.reply.split(".")[0], each.seed) for each in agent.transcript}
    assert len(deals) == sum(map(len, batches))
    assert max(map(len, batches)) > 1


def test_an_exchange_tells_its_game_seat_and_result(tmp_path):
    agent, file = TextAgent(first_move, keep=True), tmp_path / "games.jsonl"
    evaluate("jack_change_it", agent, games=12, players=2, record=file)
    games = {(each.seed, each.agents.index("first_move")): each for each in read_records(file)}
    for exchange in agent.transcript:
        record = games[exchange.seed, exchange.seat]
        assert exchange.game == "jack_change_it-v0"
        assert exchange.move == record.actions[exchange.step]
        assert exchange.result == record.result["returns"][exchange.seat]
    assert {exchange.result for exchange in agent.transcript} == {-1, 1}


def test_sys_exit_in_an_async_function_exits_and_the_loop_lives_on():
    async def in_a_task(text):
        await asyncio.gather(as_async(sys.exit)(7))

    for model in as_async(lambda _: sys.exit(7)), in_a_task:
        with pytest.raises(SystemExit, match="7"):
            play(model)
    assert play(as_async(first_move))[0] == play(first_move)[0]


@pytest.mark.parametrize("wrap", [lambda function: function, as_async])
def test_a_services_errors_are_retried_and_counted_apart(wrap, pauses):
    errors, calls = [TimeoutError(), HTTPError(429), HTTPError(503), ConnectionError()] * 5, []

    def model(text):
        calls.append(text)
        if len(calls) % 3 == 0 and errors:
            raise errors.pop()
        return first_move(text)

    result, steady = play(wrap(model))[0], play(first_move)[0]
    assert result.agent_counts == steady.agent_counts | {"service_errors": 20}
    assert (result.win_rate, len(calls)) == (steady.win_rate, steady.agent_counts["replies"] + 20)


@pytest.mark.parametrize(
    ("error", "waits"), [(HTTPError(500), [0.5, 1, 2]), (HTTPError(401), []), (KeyError(), [])]
)
def test_only_an_error_that_may_pass_is_retried_and_not_for_ever(error, waits, pauses):
    def model(text):
        raise error

    with pytest.raises(AgentError, match=type(error).__name__):
        play(model, retries=3)
    assert pauses == waits


def test_a_call_that_hangs_is_given_up_and_made_again(pauses):
    waits = [0, 3600]

    async def model(text):
        await asyncio.sleep(waits.pop())
        return "draw"

    agent = TextAgent(model, timeout=0.2)
    choose(agent, Table("traffic", seed=1))
    assert (agent.counts["service_errors"], agent.counts["replies"]) == (1, 1)


def test_no_reply_is_paid_for_twice_not_even_one_that_arrives_after_a_failure(tmp_path):
    paid, failures = [], [KeyError()]

    async def model(text):
        if len(paid) >= 20 and failures:
            raise failures.pop()
        paid.append(text)
        await asyncio.sleep(0.001)
        return first_move(text)

    with pytest.raises(AgentError, match="KeyError"):
        play(model, cache=tmp_path / "new" / "replies.sqlite")
    result = play(model, cache=tmp_path / "new" / "replies.sqlite")[0]
    assert result == play(first_move)[0]
    assert len(paid) == result.agent_counts["replies"]


def test_a_cache_that_is_another_file_is_refused_before_any_call(tmp_path):
    (file := tmp_path / "notes.txt").write_text("My notes.\n" * 100)
    with pytest.raises(AgentError, match=r"Can't keep replies in .*notes.txt"):
        play(pytest.fail, cache=file)
    assert file.read_text() == "My notes.\n" * 100
