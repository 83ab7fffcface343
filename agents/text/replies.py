"""Finding the move that a reply commits to. In doubt there is none: asking again is cheap."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from card_envs.agents.text.phrases import LONGEST_PHRASE, actions_named, card_words, normalized
from card_envs.agents.text.prompts import undecided
from card_envs.engine.checks import IllegalMove, shown
from card_envs.engine.table import Table
from card_envs.text.narration import cards_used, meaning, why_not

_LONGEST_REPLY = 4000  # of a longer one, the end is read
_KEY = "(?:move|answer|action)"
_THOUGHT = "(?:think|thinking|thought|reasoning|scratchpad|analysis)"
_DECORATION = re.compile(r"<\|\w+\|>|</s>|```\w*\n|\\[][()]|[*`$#]|(?<![^\W_])_+|_+(?![^\W_])")
_LATEX = re.compile(r"\\(?:text|math)\w*\{([^{}]*)\}")
_MARK = re.compile(
    rf"""<(?:final_)?{_KEY}>(?P<tagged>[^<]*)</(?:final_)?{_KEY}>
    | \\boxed\{{(?P<boxed>[^{{}}]*)\}}
    | (?:^|(?<=[.!,;>"]))[ \t-]*  # a label begins a clause, so "Bad move:" is none
      (?:(?:so|thus|therefore|my|the|final|best|chosen|selected)[ ])*
      {_KEY}(?:[ ]*:|[ ]is\b:?) (?!\s*(?:<|\\boxed)) \s* (?:{_KEY}:)?
      (?P<labelled>.*?) (?=$|(?<=[.!,;])[ ]*{_KEY}:)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_HEADING = re.compile(rf"^ *(?:(?:my|final) )*{_KEY}[ \r]*$", re.IGNORECASE | re.MULTILINE)
_OPENING = re.compile(
    rf"^\s*(?:{_KEY}:)?[\s\[<-]*(?:i(?: will|'ll| choose to)? (?:choose |pick |(?=\w)))?",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"[(;!\]>\n]|\.\s|\s[-\u2013]\s|\u2014|,?\s(?:because|since|now)\b")
_HEDGE = re.compile(
    r"n't\b|\b(?:not|never|avoid|if|unless|could|might|maybe|perhaps|example|instead of|than"
    r"|rejected|ruled out|turned down|(?:i'm|am|was) (?:considering|thinking))\b",
    re.IGNORECASE,
)
_SECOND_THOUGHTS = re.compile(
    r"\?|\bno[,.!]|\b(?:wait|actually|instead|rather|but|however|hmm+|alternatively|reconsider"
    r"|second thoughts?|never mind|scratch|correction|sorry|oops|mistake|blunder|wrong|bad|worse"
    r"|better|loses|illegal|won't|shouldn't|don't want|(?:will|should|would) not"
    r"|rejected|ruled out|turned down|terrible|awful|worst|tempting|nope"
    r"|not (?:really|yet|that|this|good))\b",
    re.IGNORECASE,
)


class _Answer(NamedTuple):
    """A phrase that a reply marks as its move, and the text on either side."""

    before: str
    phrase: str
    after: str


def read_move(table: Table, reply: str) -> int:
    """The legal action that a reply chooses for the seat to move, or `IllegalMove` with the reason.

    The reply marks its choice with `Move:`, `<answer>`, `\\boxed{}` or JSON, or says nothing else.
    The move is named as in the terminal. One that is mentioned, hedged or taken back is no choice.
    """
    undecided(table)
    if not isinstance(reply, str):
        raise TypeError(f"a reply must be text, not {shown(reply)}.")
    text = _said(reply)
    *earlier, answer = _answers(text) or [_whole(table, text)]
    action = _legal_action(table, answer.phrase)
    name = table.action_names[action]
    after = answer.after.replace(f"({meaning(table.definition, name, table.view())})", "")
    if _HEDGE.search(re.split(r"[.!?](?!\S)|(?<![:\n])\n", answer.before)[-1]):
        raise IllegalMove(f"It does not commit to {name}.")
    if _SECOND_THOUGHTS.search(after) or _mentions_another(table, action, after):
        raise IllegalMove(f"It goes on after {name}, so that may not be its choice.")
    for other in earlier[-1:]:
        differs = _actions(table, other.phrase) not in ([], [action])
        if differs and not _SECOND_THOUGHTS.search(other.after):
            raise IllegalMove("It gives more than one move.")
    return action


def _said(reply: str) -> str:
    """A reply without its thinking and its typesetting, and with a JSON answer as a line."""
    text = re.split(f"(?i)</{_THOUGHT}>", reply)[-1]
    text = re.split(f"(?i)<{_THOUGHT}>", text)[0][-_LONGEST_REPLY:].replace("\u2019", "'")
    text = _DECORATION.sub("", _LATEX.sub(r"\1", text)).replace("\uff1a", ":")
    start, stop = text.find("{"), text.rfind("}") + 1
    with suppress(ValueError, AttributeError, RecursionError):
        fields = json.loads(text[start:stop]).items()
        moves = (f"Move: {v}\n" for key, v in fields if re.fullmatch(f"(?i)(final_)?{_KEY}", key))
        return "".join([text[:start], *moves, text[stop:]])
    return text


def _answers(text: str) -> list[_Answer]:
    return [
        _answer(text[: mark.start()], mark[str(mark.lastgroup)], text[mark.end() :])
        for mark in _MARK.finditer(text)
    ]


def _answer(before: str, marked: str, after: str) -> _Answer:
    """Cut the marked words down to a move: "I play QH because..." is `play QH`."""
    words = _OPENING.sub("", marked).strip()
    end = aside.start() if (aside := _ASIDE.search(words)) else len(words)
    return _Answer(before, normalized(words[:end]), words[end:] + after)


def _whole(table: Table, text: str) -> _Answer:
    """The answer of a reply that marks none, and so has to be a move and no more.

    Under a heading such as "Answer", only what follows the heading has to be.
    """
    *before, rest = _HEADING.split(text)
    answer = _answer("".join(before), rest, "")
    if not _actions(table, answer.phrase) or re.search(
        r"\w", re.sub(r"\(.*\)|now", "", answer.after)
    ):
        raise IllegalMove('It has no line that begins with "Move:".')
    return answer


def _actions(table: Table, phrase: str) -> list[int]:
    """What a phrase names. A bare number can only be a card's rank, since no move is numbered."""
    try:
        actions = actions_named(table, phrase) if 0 < len(phrase) <= LONGEST_PHRASE else []
    except ValueError:  # a game's shorthand, misused
        return []
    if phrase.isdecimal():
        return [a for a in actions if cards_used(table.action_names[a], table.view()["hand"])]
    return actions


def _legal_action(table: Table, phrase: str) -> int:
    match _actions(table, phrase):
        case [action] if action in table.legal_actions():
            return action
        case [action]:
            name = table.action_names[action]
            rule = why_not(table.definition, name, table.view())
            raise IllegalMove(f"You can't {name} now. {rule}".strip())
        case []:
            raise IllegalMove(f"{shown(phrase)} is not the name of a move.")
    raise IllegalMove(f"{shown(phrase)} is several moves. Give only the first.")


def _mentions_another(table: Table, action: int, text: str) -> bool:
    """Whether the text has another legal move's name, or the card that it plays."""
    words = card_words(re.sub(r"[^\w+♣♦♥♠]", " ", text.lower()))
    lengths = {len(name.split()) for name in table.action_names}
    phrases = {" ".join(words[at : at + size]) for size in lengths for at in range(len(words))}
    verb = table.action_names[action].split()[0]
    phrases |= {f"{verb} {word}" for word in words if len(word) > 1}
    named = set(map(table.definition.action_names.find, phrases))
    return any(other in named for other in table.legal_actions() if other != action)
