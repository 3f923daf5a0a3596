"""From a model's settings to its network."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from desktop_lm.runtime import encoder_settings as encoders
from desktop_lm.runtime import stateful_settings as shapes
from desktop_lm.runtime.transformer_settings import TransformerSettings
from desktop_lm.training.networks.bert import Bert
from desktop_lm.training.networks.elman import Elman
from desktop_lm.training.networks.feed_forward import FeedForward
from desktop_lm.training.networks.gru import Gru
from desktop_lm.training.networks.labeller import Labeller
from desktop_lm.training.networks.log_linear import LogLinear
from desktop_lm.training.networks.lstm import Lstm
from desktop_lm.training.networks.network import Network
from desktop_lm.training.networks.transformer import Block, Transformer
from desktop_lm.training.networks.translators import LstmTranslator, TransformerTranslator

_NETWORKS: dict[type, Callable[[Any], Network]] = {
    shapes.LogLinearSettings: LogLinear,
    shapes.FeedForwardSettings: FeedForward,
    shapes.ElmanSettings: Elman,
    shapes.GruSettings: Gru,
    shapes.LstmSettings: Lstm,
    TransformerSettings: Transformer,
    encoders.LstmTranslatorSettings: LstmTranslator,
    encoders.TransformerTranslatorSettings: TransformerTranslator,
    encoders.LabellerSettings: Labeller,
    encoders.MaskedSettings: Bert,
}


def build(settings: shapes.StatefulSettings | TransformerSettings) -> Network:
    return _NETWORKS[type(settings)](settings)


@torch.no_grad()
def initialise(network: Network, counts: Tensor) -> None:
    """Start as a unigram model, which is what the first steps would otherwise be spent on."""
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.weight.normal_(0, 0.05)
        elif isinstance(module, Block):  # each block starts by changing nothing
            module.attention.output.weight.zero_()
            module.feed_forward.down.weight.zero_()
    if isinstance(network.norm, nn.LayerNorm):
        network.norm.weight.fill_(0.5)
    if network.bias is not None:
        smoothed = counts[: network.outputs] + 0.5
        network.bias.copy_((smoothed / smoothed.sum()).log())
