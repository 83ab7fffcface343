"""Saves an untrained chat model with a token for each reply: `tiny_model.py FOLDER REPLY...`"""

import sys

from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed

folder, *replies = sys.argv[1:]
vocabulary = {word: number for number, word in enumerate(["?", "</s>", *replies])}
words = Tokenizer(models.WordLevel(vocabulary, unk_token="?"))
words.pre_tokenizer = pre_tokenizers.Split("\n", "removed")
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>", pad_token="</s>")
tokenizer.chat_template = "{{ messages[-1].content }}"
tokenizer.save_pretrained(folder)
set_seed(0)
sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
config = LlamaConfig(vocab_size=len(vocabulary), num_hidden_layers=1, eos_token_id=1, **sizes)
LlamaForCausalLM(config).save_pretrained(folder)
