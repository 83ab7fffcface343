"""On the site, a replay of `expert` takes the place of the picture on each game's page.

The games are stored, since playing them would take most of the build's time. To play them anew,
with today's agents, run this file.
"""

import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from card_envs import GAMES, Table
from card_envs.agents import choose, load_agent
from card_envs.records import Record, read_records, write_records
from card_envs.showing import save_html

RECORDS = Path(__file__).with_name("replays.jsonl")
_EMBEDDED = """\
<iframe class="replay" src="{address}" title="A replay of a game"></iframe>
<p class="replay">{caption} <a href="{address}">Open the replay on its own page.</a></p>"""


def expert_game(game: str) -> Record:
    """A game of `expert` in seat 0 among three `ppo` agents."""
    table = Table(game, seed=0, players=4)
    agents = [load_agent("expert", game), *[load_agent("ppo", game)] * 3]
    while not table.done:
        table.play(choose(agents[table.seat], table, seed=table.steps))
    return Record.of(table, agents=[agent.name for agent in agents])


def embed(app: Sphinx, path: str, record: Record, caption: str, step: int = 0, **options) -> str:
    """Save a replay at a path of the site, and return the HTML for a page beside it."""
    file = app.outdir / f"{path}-replay.html"
    file.parent.mkdir(parents=True, exist_ok=True)
    save_html(record, file, **options)
    return _EMBEDDED.format(address=f"{file.name}#{step}" if step else file.name, caption=caption)


def embed_expert_game(app: Sphinx, path: str, game: str, lead: str = "") -> str:
    """`embed` for a game's stored record, with a caption that begins with `lead`."""
    app.env.note_dependency(RECORDS)
    record = next(record for record in read_records(RECORDS) if record.game == game)
    expert, other, *_ = record.agents
    caption = f"{lead}<code>{expert}</code> plays seat 0 among three <code>{other}</code> agents."
    return embed(app, path, record, caption)


def _replace_picture(app: Sphinx, page: str, source: list[str]) -> None:
    game = page.removeprefix("docs/games/")
    if game in GAMES:
        picture = rf"!\[.*\]\(\.\./pictures/{game}\.svg\)"
        source[0], found = re.subn(picture, embed_expert_game(app, page, game), source[0])
        if not found:
            raise ExtensionError(f"{page} has no picture for the replay to take the place of.")


def setup(app: Sphinx) -> None:
    app.connect("source-read", _replace_picture)


if __name__ == "__main__":
    write_records(RECORDS, map(expert_game, GAMES))
