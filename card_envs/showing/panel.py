"""All that `play.js` shows of a session. It holds only what one seat may see."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt

from card_envs.drawing.shapes import Scene
from card_envs.engine.kernels import REFUSED
from card_envs.engine.table import Table
from card_envs.showing.half_moves import can_cancel, is_revocable, set_aside, stages
from card_envs.showing.packing import Packer
from card_envs.showing.session import PlaySession
from card_envs.showing.showdown import with_showdown
from card_envs.text.narration import (
    card_name,
    cards_spent,
    cards_used,
    meaning,
    question,
    verdict,
    why_not,
)
from card_envs.text.words import View

_EARLIER_LINES = 200


def rules_as_html(table: Table) -> str:
    """The table's rules, safe to put into a page."""
    markdown = MarkdownIt("js-default").disable("image")  # this preset escapes any HTML
    return str(markdown.render(table.definition.rules_page(table.rules)))


def panel(session: PlaySession, seat: int) -> dict[str, Any]:
    """The picture, the decision and the log. Cards go by name, so look-alikes count as one."""
    table = session.table
    game, view = table.definition, table.view(seat)
    deciding = table.seat == seat and not table.done
    so_far = stages(table) if deciding else [table]
    wrong = _wrong_actions(table, view) if deciding else {}
    misplays = sorted({each for each in wrong.values() if table.copy().try_play(each) != REFUSED})
    actions = [*table.legal_actions(), *misplays] if deciding else []
    log, recent = session.log(seat), session.recent(seat)
    packer = Packer(game)
    return {
        "frame": packer.frame(_scene(session, seat, so_far[0])),
        **packer.shared(),
        "prompt": question(game, view) if deciding else verdict(game, view),
        "moves": [_move(table, action, view) for action in actions],
        "forbidden": {
            card_name(game, card): why_not(game, game.actions[action], view)
            for card, action in wrong.items()
        },
        "aside": [{"step": at, "card": card_name(game, card)} for at, card in set_aside(so_far)],
        "new": _names(table, session.new_cards(seat, so_far[0].view(seat)["hand"])),
        "earlier": log[: len(log) - len(recent)][-_EARLIER_LINES:],
        "recent": recent,
        "done": table.done,
        "began": so_far[0].steps,
        "step": table.steps,
    }


def _names(table: Table, cards: Iterable[str]) -> list[str]:
    return [card_name(table.definition, card) for card in cards]


def _scene(session: PlaySession, seat: int, start: Table) -> Scene:
    """The table now, with the hand as it lay at the `start` of the move, so that no card shifts."""
    table, before = session.table, session.table.copy()
    names = ["you" if at == seat else name for at, name in enumerate(session.names)]
    scene = table.scene(seat, False, names)
    if start is not table:
        first = start.scene(seat, False)
        return replace(scene, hand=first.hand, playable=first.playable)
    before.take_back()
    return with_showdown(scene, table, before.states)


def _wrong_actions(table: Table, view: View) -> dict[str, int]:
    """For each card that no legal action takes, the first action that names it."""
    game = table.definition
    wrong: dict[str, int] = {}
    for action, name in reversed(list(enumerate(game.actions))):
        wrong |= dict.fromkeys(cards_used(name, view["hand"]), action)
    legal = [game.actions[action] for action in table.legal_actions()]
    playable = {card for name in legal for card in cards_spent(game, name, view)}
    return {card: action for card, action in wrong.items() if card not in playable}


def _move(table: Table, action: int, view: View) -> dict[str, Any]:
    game, legal = table.definition, action in table.legal_actions()
    name, revocable = game.actions[action], is_revocable(table, action)
    return {
        "name": name,
        "meaning": meaning(game, name, view) if legal else "against the rules",
        "cards": list(dict.fromkeys(_names(table, cards_spent(game, name, view)))),
        "legal": legal,
        "revocable": revocable,
        "confirms": not legal or (can_cancel(table) and not revocable),
    }
