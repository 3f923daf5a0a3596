"""How the BERT, DistilBERT and RoBERTa families map onto our one masked model."""

from collections.abc import Callable

from desktop_lm.runtime.encoder_settings import MaskedSettings
from desktop_lm.training.checkpoints.family import Config, Family, activation, names


def _shape(config: Config, layers: int, width: int, heads: int, inner: int) -> Config:
    positions = config.get("max_position_embeddings", 512)
    return {
        "context": positions,
        "positions": positions,
        "layers": layers,
        "width": width,
        "heads": heads,
        "key_value_heads": heads,
        "head_width": width // heads,
        "inner_width": inner,
        "activation": activation(config.get("hidden_act") or config.get("activation") or "gelu"),
        "norm_epsilon": config.get("layer_norm_eps", 1e-12),
        "output_bias": True,
        "tied": config.get("tie_word_embeddings", True),
    }


def _bert(config: Config) -> Config:
    keys = "num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size"
    return _shape(config, *(config[key] for key in keys)) | {
        "segments": config.get("type_vocab_size", 2)
    }


def _roberta(config: Config) -> Config:
    """Its positions count on from the id of its padding token."""
    shape = _bert(config)
    return shape | {"context": shape["positions"] - config.get("pad_token_id", 1) - 1}


def _distilbert(config: Config) -> Config:
    keys = "n_layers", "dim", "n_heads", "hidden_dim"
    return _shape(config, *(config[key] for key in keys)) | {"segments": 0}


def _family(
    shape: Callable[[Config], Config], head: tuple[str, ...], block: str, inner: tuple[str, ...]
) -> Family:
    outer = {
        "tokens": "embeddings.word_embeddings",
        "positions": "embeddings.position_embeddings",
        "segments": "embeddings.token_type_embeddings",
        "embedding_norm": "embeddings.LayerNorm",
        **dict(zip(("transform", "norm", "output", ""), head, strict=True)),
    }
    fixed = {"position_embedding_type": "absolute", "is_decoder": False}
    mapping = names(outer, block, dict(zip(_BLOCK, inner, strict=True)))
    return Family(shape, fixed, mapping, settings=MaskedSettings)


_BLOCK = (
    *("attention.query", "attention.key", "attention.value", "attention.output", "attention_norm"),
    *("feed_forward.up", "feed_forward.down", "feed_forward_norm"),
)
_BERT_BLOCK = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_BLOCK = (
    *(
        "attention.q_lin",
        "attention.k_lin",
        "attention.v_lin",
        "attention.out_lin",
        "sa_layer_norm",
    ),
    *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_BERT_HEAD = tuple(
    f"cls.predictions{part}"
    for part in (".transform.dense", ".transform.LayerNorm", ".decoder", "")
)
_ROBERTA_HEAD = "lm_head.dense", "lm_head.layer_norm", "lm_head.decoder", "lm_head"
_DISTILBERT_HEAD = "vocab_transform", "vocab_layer_norm", "vocab_projector", "vocab_projector"

MASKED_FAMILIES = {
    "bert": _family(_bert, _BERT_HEAD, "encoder.layer", _BERT_BLOCK),
    "distilbert": _family(_distilbert, _DISTILBERT_HEAD, "transformer.layer", _DISTILBERT_BLOCK),
    **dict.fromkeys(
        ("roberta", "xlm-roberta", "camembert"),
        _family(_roberta, _ROBERTA_HEAD, "encoder.layer", _BERT_BLOCK),
    ),
}
