"""Vectors by counting: co-occurrences, their positive mutual information, and its SVD.

    PPMI(w, c) = max(log P(w, c) / (P(w) P(c)), 0)

As Levy, Goldberg and Dagan (2015) advise, P(c) comes from counts to the power 0.75, which keeps
rare contexts from dominating, and the singular values count by their square roots.
"""

import warnings
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from desktop_lm.jobs import Job
from desktop_lm.training.vectors.blocks import Text

_AT_A_TIME = 2_000_000  # words
_ROUNDS, _SPARE = 4, 20


def cooccurrences(text: Text, window: int, job: Job) -> Any:
    """A sparse matrix. A neighbour counts for less the further off it is, as in word2vec."""
    shape = (len(text.counts),) * 2
    counts = csr_array(shape, dtype=np.float32)
    for first in range(0, len(text.words), _AT_A_TIME):
        job.progress("Counting neighbours", first, len(text.words))
        pairs, weights = [], []
        for distance in range(1, window + 1):
            left = np.arange(first, min(first + _AT_A_TIME, len(text.words) - distance))
            left = left[text.sentences[left] == text.sentences[left + distance]]
            pairs.append([text.words[left], text.words[left + distance]])
            weights.append(np.full(len(left), (window + 1 - distance) / window, np.float32))
        counts = counts + csr_array((np.concatenate(weights), np.hstack(pairs)), shape)
    return counts + counts.T


def ppmi(counts: Any) -> Any:
    totals = counts.sum(axis=1, dtype=float)
    contexts = totals**0.75 / max((totals**0.75).sum(), 1)
    chance = np.repeat(totals.astype(np.float32), np.diff(counts.indptr))
    chance *= contexts.astype(np.float32)[counts.indices]
    counts.data = np.log(np.maximum(counts.data / chance, 1))
    counts.eliminate_zeros()
    return counts


def reduced(matrix: Any, dimensions: int, job: Job) -> Tensor:
    """U sqrt(S) of the largest singular values, from a random sketch (Halko et al. 2011)."""
    with warnings.catch_warnings(action="ignore"):  # that sparse tensors are new
        forward, backward = (
            torch.sparse_csr_tensor(each.indptr, each.indices, each.data, each.shape)
            for each in (matrix, matrix.T.tocsr())
        )
    basis = torch.randn(matrix.shape[0], min(dimensions + _SPARE, matrix.shape[0]))
    for done in range(_ROUNDS):
        job.progress("Finding the main dimensions", done, _ROUNDS)
        basis = torch.linalg.qr(forward @ (backward @ basis)).Q
    _, sizes, turn = torch.linalg.svd(backward @ basis, full_matrices=False)
    vectors: Tensor = (basis @ turn.T * sizes.sqrt())[:, :dimensions]
    return torch.nn.functional.pad(vectors, (0, dimensions - vectors.shape[1]))
