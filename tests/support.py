"""Small real models, and other things that many tests need."""

import pkgutil
import random
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from desktop_lm.jobs import Job
from desktop_lm.library import corpora
from desktop_lm.training import add, train, worker
from desktop_lm.training.recipe import Recipe, Tokenising

STORY = Path(__file__).with_name("story.txt")
TEXT = STORY.read_text("utf-8").strip()
STARTERS = [
    "Austen Elman RNN",
    "Austen log-linear",
    "Austen LSTM",
    "Austen transformer",
    "Austen trigram",
    "English tagger",
    "English to Spanish",
    "King James trigram",
    "Melville trigram",
    "Review sentiment",
    "War and Peace LSTM",
    "Wikipedia vectors",
]
WINDOW = 64
FAMILIES = ("gpt2", "gpt_neox", "llama")
NGRAMS = ("words", "whitespace", "chars", "bpe")
NETWORKS = {
    "log-linear": ("log-linear", {"context": 2, "split": "whitespace"}),
    "feed-forward": ("feed-forward", {"units": 16, "tied": False, "outputs": 40}),
    "elman": ("elman", {"units": 24, "split": "bpe"}),
    "gru": ("gru", {"units": 20, "layers": 2, "split": "chars"}),
    "lstm": ("lstm", {"units": 20, "layers": 2, "float16": True}),
    "transformer": ("transformer", {"context": WINDOW - 1, "outputs": 60, "float16": True}),
}
"""One of each kind. Between them they have every way of tokenising, and every option."""


def recipe_for(name, kind, paths, **options):
    """Options for tokenising stand among the others."""
    tokenising = {key: options.pop(key) for key in Tokenising.__struct_fields__ if key in options}
    stored = tuple(corpora.add_files([path], None, Job()).id for path in paths)
    return Recipe(
        name=name, kind=kind, corpora=stored, tokenising=Tokenising(**tokenising), **options
    )


@contextmanager
def no_workers():
    """The stages of a run in this process, which saves loading PyTorch again for each."""

    def call(function, *arguments, job):
        return pkgutil.resolve_name(function)(*arguments, job)

    with (
        mock.patch.object(train, "run_in_worker", call),
        mock.patch.object(worker, "run_in_worker", call),
    ):
        yield


def add_here(path):
    with no_workers():
        return add.add(path)


def train_here(name, kind, paths, job=None, **options):
    with no_workers():
        return train.train(recipe_for(name, kind, paths, **options), job)


def agreement(count, seed=0):
    """Sentences whose verb agrees with the subject, across a phrase or not."""
    draw = random.Random(seed).choice
    nouns = ["keeper", "sailor", "gull", "boat", "friend", "wave", "lamp", "girl"]
    verbs = ["wait", "turn", "call", "drift", "sing"]
    lines = []
    for _ in range(count):
        plural = draw([True, False])
        phrase = draw(["", f" near the {draw(nouns)}{draw(['', 's'])}"])
        verb = draw(verbs) + "s" * (not plural)
        lines.append(f"The {draw(nouns)}{'s' * plural}{phrase} {verb}.")
    return "\n".join(lines)


def treebank(text):
    """The sentences of `agreement`, in CoNLL-U."""
    rows = []
    for line in text.split("\n"):
        words = [*line[:-1].split(), "."]
        verb = len(words) - 1
        phrase = [(5, "case"), (5, "det"), (2, "nmod")] * (verb > 3)
        arcs = [(2, "det"), (verb, "nsubj"), *phrase, (0, "root"), (verb, "punct")]
        rows.append(f"\n# text = {line}")
        for number, (word, (head, relation)) in enumerate(zip(words, arcs, strict=True), 1):
            rows.append(f"{number}\t{word}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_")
    return "\n".join(rows)


def torch_network(folder):
    from desktop_lm.library.manifest import read_manifest
    from desktop_lm.training.networks.kinds import build
    from desktop_lm.training.saving import read_weights

    network = build(read_manifest(folder).settings).eval().requires_grad_(False)
    read_weights(network, folder)
    return network


def shared(name):
    path = Path(__file__).parents[2] / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the public data in ../shared/data/{name}")
    return path


def make_tokeniser(sentencepiece=False):
    """Byte-level like GPT-2's or, like Llama 2's, with space marks and its own start token."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

    if sentencepiece:
        tokeniser = Tokenizer(models.BPE(byte_fallback=True))
        tokeniser.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        options = {"special_tokens": ["<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]}
    else:
        tokeniser = Tokenizer(models.BPE())
        tokeniser.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokeniser.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        options = {"special_tokens": ["<s>", "</s>"], "initial_alphabet": alphabet}
    tokeniser.train_from_iterator([TEXT], trainers.BpeTrainer(vocab_size=420, **options))
    if sentencepiece:  # the bytes are ordinary pieces, not special tokens
        trained, tokeniser = tokeniser, Tokenizer(tokeniser.model)
        tokeniser.add_special_tokens(["<s>", "</s>"])
        tokeniser.pre_tokenizer = trained.pre_tokenizer
        steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
        tokeniser.decoder = decoders.Sequence(steps)
        tokeniser.post_processor = processors.TemplateProcessing(
            "<s> $A", special_tokens=[("<s>", 0)]
        )
    return tokeniser


def make_checkpoint(folder, family, **changes):
    """A checkpoint with random weights, saved by transformers."""
    import torch
    import transformers

    common = {"vocab_size": 432, "bos_token_id": 0, "eos_token_id": 1}
    modern = {
        "hidden_size": 48,
        "intermediate_size": 80,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,  # of width 12, which has to be padded
        "max_position_embeddings": WINDOW,
    }
    shape = {
        "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": WINDOW},
        "gpt_neox": modern | {"rotary_pct": 0.5},
        "llama": modern | {"num_key_value_heads": 2},
    }[family]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **(common | shape | changes))
    network = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    for parameter in network.parameters():  # biases and norms too, so that a mix-up shows
        parameter.add_(0.2 * torch.randn_like(parameter))
    network.save_pretrained(folder)
    make_tokeniser(sentencepiece=family == "llama").save(str(folder / "tokenizer.json"))
    return network


def reference_surprisal(network, ids):
    """In bits, for each token after the first, by transformers."""
    import math

    import torch

    tokens = torch.tensor(list(map(int, ids)))
    with torch.no_grad():
        logits = network(tokens[None, :-1]).logits[0].double()
    return (-logits.log_softmax(-1)[torch.arange(len(logits)), tokens[1:]] / math.log(2)).numpy()
