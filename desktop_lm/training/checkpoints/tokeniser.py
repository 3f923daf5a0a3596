"""A checkpoint's tokeniser, checked against its model."""

from pathlib import Path

import tokenizers

from desktop_lm.errors import UserError
from desktop_lm.text.subwords import MaskingTokeniser, SubwordTokeniser
from desktop_lm.training.checkpoints.families import read_json
from desktop_lm.training.checkpoints.family import Config, reading
from desktop_lm.training.checkpoints.masked_families import MASKED_FAMILIES

FILES = ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
OLDER_FILES = ("vocab.json", "merges.txt", "vocab.txt")
_MASKING = (("[CLS]", "[SEP]", "[MASK]"), ("<s>", "</s>", "<mask>"))


@reading("config.json or tokenizer_config.json")
def read_tokeniser(folder: Path, config: Config, rows: int) -> SubwordTokeniser:
    options: Config = {}
    for name in FILES[1:]:
        options |= read_json(folder / name) if (folder / name).is_file() else {}
    inner = _read(folder, options)
    if options.get("add_prefix_space") and isinstance(
        inner.pre_tokenizer, tokenizers.pre_tokenizers.ByteLevel
    ):
        inner.pre_tokenizer.add_prefix_space = True
    size = max(inner.get_vocab().values(), default=0) + 1
    if size > rows:
        raise UserError(
            f"The checkpoint's tokeniser has {size:,} ids, but its model has only {rows:,} rows. "
            "They do not belong together."
        )
    if config["model_type"] in MASKED_FAMILIES:
        for names in _MASKING:
            ids = [own for name in names if (own := inner.token_to_id(name)) is not None]
            if len(ids) == len(names):
                inner.add_special_tokens(list(names))
                return MaskingTokeniser(inner, ids[0], ids[1], rows, ids[2])
        raise UserError("The checkpoint's tokeniser has no [MASK] or <mask>.")
    start, end = (_special_id(inner, config, options, role) for role in ("bos", "eos"))
    if start is None and end is None:
        raise UserError("The checkpoint names no start token, so a first word could not be scored.")
    # A model with only one of them uses it between texts, where it does both jobs.
    found = [token for token in (start, end) if token is not None]
    return SubwordTokeniser(inner, found[0], found[-1], rows)


def _read(folder: Path, options: Config) -> tokenizers.Tokenizer:
    try:
        if (folder / FILES[0]).is_file():
            return tokenizers.Tokenizer.from_file(str(folder / FILES[0]))
        if all((folder / name).is_file() for name in OLDER_FILES[:2]):
            model = tokenizers.models.BPE.from_file(
                *(str(folder / name) for name in OLDER_FILES[:2])
            )
            inner = tokenizers.Tokenizer(model)
            inner.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
            inner.decoder = tokenizers.decoders.ByteLevel()
            return inner
        if (folder / OLDER_FILES[2]).is_file():
            lowercase = options.get("do_lower_case", True)
            bert = tokenizers.BertWordPieceTokenizer(
                str(folder / OLDER_FILES[2]), lowercase=lowercase
            )
            return tokenizers.Tokenizer.from_str(bert.to_str())
    except Exception as error:  # tokenizers raises nothing narrower
        raise UserError(f"The checkpoint's tokeniser is damaged: {error}.") from error
    raise UserError("The checkpoint has no tokenizer.json, nor vocab.json with merges.txt.")


def _special_id(
    inner: tokenizers.Tokenizer, config: Config, options: Config, role: str
) -> int | None:
    """The id of the start ("bos") or end ("eos") token, which must stand for no ordinary text."""
    named = options.get(f"{role}_token")
    named = named.get("content") if isinstance(named, dict) else named
    token = config.get(f"{role}_token_id")
    token = token[0] if isinstance(token, list) else token
    if token is None:
        token = inner.token_to_id(named) if named else None
    if token is None:
        return None
    piece = inner.id_to_token(token) if isinstance(token, int) and token >= 0 else None
    added = inner.get_added_tokens_decoder().get(token)
    if piece is None or not (piece in (named, "<|endoftext|>") or (added and added.special)):
        what = f'the ordinary piece "{piece}"' if piece else "not in the vocabulary"
        raise UserError(
            f"The checkpoint's {'start' if role == 'bos' else 'end'} token ({role}_token_id = "
            f"{token}) is {what}. Correct it in config.json."
        )
    inner.add_special_tokens([piece])
    return int(token)
