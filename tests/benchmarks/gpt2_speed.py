"""GPT-2 in float32 beside transformers and CTranslate2: gpt2_speed BOOK"""

import os
import sys
import tempfile
from pathlib import Path

from desktop_lm.analysis import generation, guessing
from desktop_lm.analysis.files import read_book
from desktop_lm.analysis.sampling import Sampling
from desktop_lm.analysis.scoring import score
from desktop_lm.jobs import Job
from desktop_lm.library import shelf
from tests.benchmarks.timing import GPT2, checkpoint, medians, report

NEW_TOKENS = 64


def main(book):
    import ctranslate2
    import torch
    import transformers

    torch.set_grad_enabled(False)
    ours = shelf.load(checkpoint(GPT2).folder)
    tokeniser = transformers.AutoTokenizer.from_pretrained(GPT2)
    reference = transformers.AutoModelForCausalLM.from_pretrained(GPT2, dtype=torch.float32)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(GPT2).convert(folder, force=True)
        fast = ctranslate2.Generator(folder, compute_type="float32", intra_threads=os.cpu_count())

    def passages(tokens):
        """A different passage each round, so that nothing is remembered."""
        starts = [book.index(" the ", 20_000 + 5_000 * number) + 5 for number in range(16)]
        texts = [book[start : start + 6_000] for start in starts]
        return [text[: ours.tokeniser.encode(text).spans[tokens - 1, 1]] for text in texts]

    def ids(text):
        return [tokeniser.bos_token_id, *tokeniser(text).input_ids]

    def pieces(text):
        return tokeniser.convert_ids_to_tokens(ids(text))

    def transformers_scores(text):
        tokens = torch.tensor(ids(text))
        logits = reference(tokens[None], use_cache=False).logits[0, :-1]
        return torch.nn.functional.cross_entropy(logits, tokens[1:], reduction="none")

    for size in (512, 12):
        texts = passages(size)
        rivals = {
            "ours": lambda i, texts=texts: score(ours, texts[i]).words,
            "transformers": lambda i, texts=texts: transformers_scores(texts[i]),
            "CTranslate2": lambda i, texts=texts: fast.score_batch([pieces(texts[i])]),
        }
        report(f"Scoring {size} tokens", medians(rivals, 15))

    prompts, plain = passages(12), shelf.load(checkpoint(GPT2).folder)
    report("Making the draft model", medians({"ours": lambda _: ours.prepare_draft(Job())}, 1))
    guessing.get_ready(ours, guessing.PAYBACK, Job())
    guessing.PAYBACK = float("inf")  # so that the plain one never gets a draft

    def write(prompt, temperature, model=ours, samples=1):
        """Writes on where GPT-2 ends the text, as its rivals are made to."""
        left, sampling = NEW_TOKENS, Sampling(temperature)
        while left:
            start = generation.begin(model, prompt)
            left -= max(
                d.written for d in generation.generate(start, left, sampling, samples=samples)
            )
            sampling = Sampling(1.0, seed=sampling.seed + 1)

    exactly = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS, "pad_token_id": 0}
    for name, sampled in (("greedy", False), ("sampled", True)):
        options = exactly | ({"do_sample": True, "top_k": 0} if sampled else {})
        rivals = {
            "ours": lambda i, sampled=sampled: write(prompts[i], float(sampled)),
            "without a draft": lambda i, sampled=sampled: write(prompts[i], float(sampled), plain),
            "transformers": lambda i, options=options: reference.generate(
                torch.tensor([ids(prompts[i])]), **options
            ),
            "CTranslate2": lambda i, sampled=sampled: fast.generate_batch(
                [pieces(prompts[i])],
                min_length=NEW_TOKENS,
                max_length=NEW_TOKENS,
                include_prompt_in_result=False,
                sampling_topk=0 if sampled else 1,
            ),
        }
        report(f"Generating {NEW_TOKENS} tokens, {name}", medians(rivals))

    rivals = {
        "one": lambda i: write(prompts[i], 1.0, plain),
        "eight": lambda i: write(prompts[i], 1.0, plain, samples=8),
    }
    report("One plain sample", medians(rivals, 3))

    texts, readings = passages(480), {}
    first = " Nobody in the house had expected that the letter would come so soon, or say so much."
    second = (
        " Everyone at the inn was sure that the coach would be late again, and ordered more tea."
    )
    rivals = {
        "whole": lambda i: readings.update({i: score(ours, texts[i] + first)}),
        "edit": lambda i: score(ours, texts[i] + second, previous=readings[i]).words,
    }
    report("Changing the last sentence of 500 tokens", dict(reversed(medians(rivals).items())))


if __name__ == "__main__":
    main(read_book(Path(sys.argv[1]), "bpe").text)
