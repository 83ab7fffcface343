"""TRL: GRPO on puzzles from `make_puzzles`, with each move's score as its reward.

Run `python examples/trl_grpo.py MODEL PUZZLES`, with any of `GRPOConfig`'s fields as flags.
"""

from typing import Any

from datasets import Dataset
from transformers import HfArgumentParser
from trl import GRPOConfig, GRPOTrainer

from card_envs.agents.text import messages
from card_envs.training.puzzles import Puzzle, read_puzzles


def train(model: str, puzzles: list[Puzzle], config: GRPOConfig) -> None:
    # TRL passes the dataset's other columns by name, with an entry for each completion.
    def move_score(completions: list[Any], place: list[int], log_metric: Any, **_: Any) -> Any:
        asked = [puzzles[each] for each in place]
        moves = list(map(Puzzle.read, asked, (chat[-1]["content"] for chat in completions)))
        log_metric("unusable_rate", moves.count(None) / len(moves))
        return list(map(Puzzle.score, asked, moves))

    rows = [{"prompt": messages(each.table()), "place": at} for at, each in enumerate(puzzles)]
    trainer = GRPOTrainer(model, move_score, config, train_dataset=Dataset.from_list(rows))
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    parser = HfArgumentParser(GRPOConfig, description=__doc__)
    parser.add_argument("model", help="a chat model's name on the Hugging Face Hub, or its folder")
    parser.add_argument("puzzles", help="a file from write_puzzles")
    parser.set_defaults(output_dir="runs/trl_grpo")
    config, args = parser.parse_args_into_dataclasses()
    train(args.model, read_puzzles(args.puzzles), config)
