"""The loss: a softmax over a sample of the vocabulary (Bengio and Senécal 2008).

Scoring every word is most of the work of training. So a step scores just the words in its own
batch, and a draw of others in which common words are likelier. If word w gets in with probability
q(w), then among the words that did, the chance that w is the target is proportional to
P(w | context) / q(w). Taking log q(w) from each logit therefore leaves the model learning P itself.
Held-out perplexity, like every number a user sees, comes from the whole softmax.
"""

import torch
from torch import Tensor
from torch.nn import functional

DRAWS = 400


class Candidates:
    def __init__(self, counts: Tensor, outputs: int, batch: int) -> None:
        """Of the tokens counted, the first `outputs` can be predicted. The rest are only read."""
        weight = (counts[:outputs] + 1).sqrt()
        self._drawn = torch.zeros_like(counts)
        self._drawn[:outputs] = (DRAWS * weight / weight.sum()).clamp(max=1)
        if outputs <= 2 * DRAWS:
            self._drawn[:outputs] = 1
        share = counts.clamp(min=0.01) / counts.sum()
        in_batch = -torch.expm1(batch * torch.log1p(-share.clamp(max=1)))
        self.chance = self._drawn + (1 - self._drawn) * in_batch
        """q: the probability that a token is drawn, or is in the batch."""

    def draw(self, *needed: Tensor) -> Tensor:
        """The tokens of this step, in order: those needed, and those drawn."""
        luck = (torch.rand_like(self._drawn) + 1e-9) / self._drawn  # under 1 if it is drawn
        for tokens in needed:
            luck[tokens] = 0
        # A kernel is compiled for each shape of matrix, so the number is rounded up.
        count = min(-(-int((luck <= 1).sum()) // 64) * 64, len(luck))
        return luck.topk(count, largest=False, sorted=False).indices.sort().values

    def logits(
        self, hidden: Tensor, vectors: Tensor, bias: Tensor | None, tokens: Tensor
    ) -> Tensor:
        """Hidden states (..., D) against the output `vectors` of the candidate `tokens`."""
        shift = -self.chance[tokens].log()
        return functional.linear(hidden, vectors, shift if bias is None else shift + bias[tokens])


def learn_from(logits: Tensor, targets: Tensor, skipped: Tensor) -> Tensor:
    """Send the gradient of the summed cross-entropy back from the logits. Gives its mean, in nats.

    That gradient is simply what was predicted less what came: the softmax, less 1 at the target.
    Writing it down is much faster than having it derived. The rows `skipped` do not count.
    """
    error, targets = logits.detach().softmax(-1), targets[..., None]
    predicted = error.gather(-1, targets)
    error.scatter_(-1, targets, predicted - 1)
    error[skipped] = 0
    logits.backward(error)  # type: ignore[no-untyped-call]
    taught = torch.ones_like(predicted, dtype=torch.float32)
    taught[skipped] = 0
    losses = -predicted.float().clamp(min=1e-30).log()
    return (losses * taught).sum() / taught.sum().clamp(min=1)
