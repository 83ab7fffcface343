"""Which move a model's reply chooses, if any."""

import pytest

import card_envs
from card_envs import IllegalMove, Table
from card_envs.agents.text import prompt, read_move
from tests.cases import Case, moments
from tests.games.playing import table_at


@pytest.fixture(scope="module")
def table():
    """5D, 7D and QH are legal, and AC is in the hand."""
    return table_at("jack_change_it", hands=["5D 7D QH AC", "3C"], discards="QD")


@pytest.mark.parametrize(
    "reply",
    [
        "Move: QH",
        "Move: Q♥",
        "move : the queen of hearts.",
        "Move: [play QH]",
        'Move: "play QH"',
        "Move: I play QH",
        " PLAY Q♥️.\n",
        "QH",
        "I will play QH now.",
        "I choose the queen of hearts!",
        "play QH (reverse the direction)",
        "<answer>QH</answer>",
        "<answer>\nMove: play QH\n</answer>",
        "I won't play 5D. I'll go with <move>QH</move>.",
        "Move: <answer>QH</answer>",
        r"The final answer is $\boxed{\text{play QH}}$.",
        '```json\n{"move": "QH", "reason": "5D is not better"}\n```',
        '{"reasoning": "I could play 5D.", "final_answer": "play QH"}',
        "play 5D is tempting, but...\n**Move:** `play qh`\nI hope not to draw.",
        "### Final Answer\n\n__Move__:\n- play QH",
        "## Final Answer\n\nplay QH",
        "## Answer\nMy move is QH.",
        "5D can wait.\n\n**Move**\r\nplay QH",
        "I don't want to play 5D. So my move is QH.",
        "Action: play QH because it is a high card<|im_end|>",
        "Move: QH\r\nReason: it keeps my diamonds.",
        "Move: 5D\nWait, that is wrong.\nMove: QH",
        "Move: 5D. Wait, no. Move: QH",
        "Move: QH\n\nMove: play QH",
        "<think>Move: 5D</think>Move: QH",
        "Move: 5D, maybe.</think>\n\nQH",
        pytest.param("Let me see. " * 10_000 + "Move: QH", id="long"),
    ],
)
def test_a_marked_move_is_read(table, reply):
    assert table.action_names[read_move(table, reply)] == "play QH"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I won't play 5D yet. The queen of hearts is better.", "no line"),
        ("I won't play 5D.", "no line"),
        ("I could play 5D", "no line"),
        ("Don't play 5D", "no line"),
        ("play 5D?", "no line"),
        ("play 5D. That is what a beginner does.", "no line"),
        ("play 5D or play 7D", "no line"),
        ("Moves to avoid:\n- play 5D", "no line"),
        ("A bad move: play 5D", "no line"),
        ("The worst move is play 5D.", "no line"),
        ("<think>Let me see.\nMove: play 5D", "no line"),
        ("<think>Move: play 5D</think>", "no line"),
        ('{"rejected_move": "play 5D"}', "no line"),
        ("I can't help with that", "no line"),
        ("1", "no line"),
        ("", "no line"),
        ("If I were rash, my move is play 5D.", "does not commit"),
        ("I won't say <answer>5D</answer>", "does not commit"),
        ("I must not do this:\n\nMove: play 5D", "does not commit"),
        ('I could write "Move: play 5D"', "does not commit"),
        ("Move: play 5D\nActually, let me think again.", "goes on after"),
        ("Move: play 5D\nI prefer the queen of hearts.", "goes on after"),
        ("I looked at this, and rejected it:\nMove: 5D", "does not commit"),
        ("I am considering:\nMove: 5D", "does not commit"),
        ("Move: 5D (rejected)", "goes on after"),
        ("Move: 5D\nThat is a terrible idea.", "goes on after"),
        ("## Bad move\nplay 5D", "no line"),
        ("Move: 5D (or Q♥)", "goes on after"),
        ("play 5D (a mistake)", "goes on after"),
        ("Move: 5D\nMove: 7D", "more than one"),
        ("Move: 5D, move: 7D", "more than one"),
        ("<answer>5D</answer> or <answer>QH</answer>", "more than one"),
        ("Move: not play 5D", "not the name of a move"),
        ("Move: play 5D would lose", "not the name of a move"),
        ("Move: 5D or 7D", "not the name of a move"),
        ("Move: 1", "not the name of a move"),
        ("Move: 5D, 7D", "several moves"),
        ("Move: AC", "can't play AC now. The card must be a diamond"),
        pytest.param("move: " * 100_000, "no line", id="huge"),
        pytest.param("{" + "[" * 3000 + "}", "no line", id="nested"),
    ],
)
def test_a_move_that_is_not_chosen_is_refused_with_the_reason(table, reply, reason):
    with pytest.raises(IllegalMove, match=reason):
        read_move(table, reply)


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_each_line_of_the_list_is_read_as_its_move_and_an_echo_as_none(game):
    for table in (each for each in moments(Case(game, {}), 20, 0) if not each.done):
        text = prompt(table)
        lines = text.split("Legal moves:\n")[1].split("\n\n")[0].splitlines()
        for form in "Move: {}", "{}", "<answer>{}</answer>":
            read = [read_move(table, form.format(line[2:])) for line in lines]
            assert read == table.legal_actions()
        with pytest.raises(IllegalMove):
            read_move(table, text)


def test_a_bare_number_is_a_rank_and_never_a_place_in_the_list():
    traffic = table_at("traffic", hands=["6D KS", "4S"], flow="5H", direction_pile="2")
    assert traffic.action_names[read_move(traffic, "Move: 6")] == "play 6"
    with pytest.raises(IllegalMove, match="not the name of a move"):
        read_move(Table("trading_poker", seed=0), "Move: 1")
