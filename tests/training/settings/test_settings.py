import contextlib
import json
from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import card_envs
from card_envs.training.settings import COMMON, DEFAULTS, Settings
from card_envs.training.settings.files import RECIPES

TEXT = """# Café rules
game = "traffic"
players = [2, 4]
steps = 2e6
learning-rate = 1e-3

[rules]
joker = true
"""
EXPECTED = Settings(
    "traffic", players=(2, 4), steps=2_000_000, learning_rate=0.001, rules={"joker": True}
)

anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["self", "hand", "joker", 4, 10**400]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["self", "joker", "players", 1]), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline, tmp_path):
    (tmp_path / "run.toml").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert Settings.load(tmp_path / "run.toml") == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_keep_their_accents(encoding, tmp_path):
    text = 'game = "truckin"\nplayers = 2\nrules = { handles = ["Müller", "€"] }'
    (tmp_path / "run.toml").write_bytes(text.encode(encoding))
    assert Settings.load(tmp_path / "run.toml").rules == {"handles": ["Müller", "€"]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("stpes = 5", "Unknown setting 'stpes'. Did you mean 'steps'?"),
        ('steps = "many"', "steps must be a whole number from 1 to"),
        ("gamma = 1.5", "gamma must be a number from 0 to 1"),
        ("gamma = nan", "gamma must be a number from 0 to 1"),
        ("symmetric = 1", "symmetric must be true or false"),
        ("players = []", "at least one table size"),
        ("opponents = { self = 0 }", "a share above 0"),
        ('ignore = ["hands"]', "Did you mean 'hand'?"),
        ("rules = { players = 3 }", "a setting of its own"),
        ("tables = 65536\nrollout = 16384", "tables times rollout must be at most"),
        ("rule_sets = [{ players = 3 }]", "a setting of its own"),
        ("rule_sets = [{ jocker = true }]", "Did you mean 'joker'?"),
        ("tables = 3\nplayers = [2, 3]\nrule_sets = [{}, { peek = true }]", "at least 4"),
        ('precision = "float16"', "Did you mean 'bfloat16'?"),
        ('init = "random"', "has no weights to take"),
        ("steps = ", "not valid TOML"),
        ("format = 4", "Upgrade card-envs"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ("#" * 2**20, "larger than 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_setting_is_named(line, cause, tmp_path):
    (tmp_path / "run.toml").write_text(f'game = "traffic"\n{line}')
    with pytest.raises(ValueError) as refusal:  # noqa: PT011
        Settings.load(tmp_path / "run.toml")
    assert cause in str(refusal.value)


@given(
    st.dictionaries(st.sampled_from([each.name for each in fields(Settings)]), anything, max_size=2)
)
def test_any_values_give_stable_settings_or_a_value_error(values):
    try:
        settings = Settings.from_dict({"game": "traffic"} | values)
    except ValueError:
        return
    assert Settings.from_dict(settings.as_dict()) == settings


@given(st.integers(0, len(TEXT)), st.binary(max_size=4))
def test_any_edit_of_a_file_gives_settings_or_a_value_error(tmp_path_factory, place, junk):
    file, content = tmp_path_factory.getbasetemp() / "edited.toml", TEXT.encode()
    file.write_bytes(content[:place] + junk + content[place + 1 :])
    with contextlib.suppress(ValueError):
        assert Settings.load(file).game == "traffic"


@pytest.mark.parametrize(
    "values",
    [{"rollout": 4096}, {"tables": 65536}, {"batch": 32767}, {"tables": 1, "batch": 2}],
    ids=str,
)
def test_what_the_defaults_of_format_1_accepted_still_is(values):
    assert Settings("traffic", **values).as_dict().items() >= values.items()


@pytest.mark.parametrize("name", ["entropy", "epsilon", "learning_rate"])
def test_a_schedule_rises_only_when_it_is_told_to(name):
    start, end = {name: 0}, f"final_{name}"
    for settings in (
        Settings("traffic", **start),
        Settings.load("traffic", **start),
        replace(Settings("traffic", **{end: 0.001}), **start),
        Settings.from_dict(Settings("traffic").as_dict() | start),
    ):
        assert getattr(settings, end) == 0
    assert getattr(replace(Settings("traffic", **start, **{end: 0.02}), seed=1), end) == 0.02


def test_every_recipe_loads_and_every_game_has_one():
    for file in RECIPES.glob("*.toml"):
        named = {"game": "truckin"} if file.stem == "ppo-exploiter" else {}  # it suits any game
        assert not Settings.load(file.stem, init="", **named).unused()
    assert all(Settings.load(game).game == game for game in card_envs.GAMES)


def test_the_manual_lists_every_setting(request):
    page = (request.config.rootpath / "docs/training.md").read_text()
    heading, rule, *rows = settings_table().splitlines()
    usual = [row for name in COMMON for row in rows if row.startswith(f"| `{name}` ")]
    for part in usual, [row for row in rows if row not in usual]:
        table = "\n".join([heading, rule, *part])
        assert table in page, f"Paste this into docs/training.md:\n{table}"
    assert len(usual) == 10


def test_a_file_in_format_2_keeps_that_formats_defaults():
    old = Settings.load("trading_poker-ppo-v2")
    assert (old.tables, old.gamma, old.gamma_rise, old.shaping) == (2048, 0.998, 0, 0)
    old = Settings.load("traffic-base")
    assert (old.final_gamma, old.exploration) == (1, 0)


def settings_table():
    defaults = {name: f"`{json.dumps(value)}`" for name, value in DEFAULTS.items()}
    defaults["players"] = "the game's own"
    rows = [
        f"| `{each.name}` | {defaults[each.name]} | {each.metadata['meaning']} |"
        for each in fields(Settings)[1:]
    ]
    return "\n".join(["| setting | default | meaning |", "| --- | --- | --- |", *rows])
