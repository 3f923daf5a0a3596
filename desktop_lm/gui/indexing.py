"""Corpus indexes for background jobs. A worker builds them, so that the window never stalls."""

from functools import lru_cache

from desktop_lm.jobs import Job
from desktop_lm.library.corpora import Corpus
from desktop_lm.library.indexes import Cutting, Index, is_indexed
from desktop_lm.training.worker import run_aside

opened = lru_cache(maxsize=4)(Index)


def index_of(corpus: Corpus, cutting: Cutting, job: Job) -> Index:
    if not is_indexed(corpus, cutting):
        run_aside("desktop_lm.library.indexes:build", corpus, cutting, job=job)
    return opened(corpus, cutting)
