"""What the library holds, as tables."""

from collections.abc import Callable, Sequence

from desktop_lm.library import catalogue, corpora, shelf
from desktop_lm.text.tables import Columns
from desktop_lm.training import runs


def models(entries: Sequence[shelf.Entry]) -> Columns:
    manifests = [entry.manifest for entry in entries]
    return {
        "name": [entry.name for entry in entries],
        "kind": [each.kind if each else "damaged" for each in manifests],
        "tokens": [each and each.units for each in manifests],
        "vocabulary": [each and each.tokeniser.size for each in manifests],
        "source": [each.manifest.source if each.manifest else each.problem for each in entries],
        "folder": [str(entry.folder) for entry in entries],
    }


def catalogue_items(items: Sequence[catalogue.Item]) -> Columns:
    return {
        "entry": [item.id for item in items],
        "name": [item.name for item in items],
        "kind": [item.kind for item in items],
        "bytes": [item.size for item in items],
        "in_library": [bool(item.folder.exists() or catalogue.corpus_of(item)) for item in items],
        "licence": [item.licence for item in items],
        "credit": [item.credit for item in items],
    }


def corpus_rows(stored: list[corpora.Corpus]) -> Columns:
    return {
        "name": [corpus.name for corpus in stored],
        "documents": [len(corpus.documents) for corpus in stored],
        "words": [corpus.words for corpus in stored],
        "source": [corpus.source for corpus in stored],
        "folder": [str(corpus.folder) for corpus in stored],
    }


def _runs() -> Columns:
    unfinished = runs.unfinished()
    histories = [run.history for run in unfinished]
    return {
        "name": [run.recipe.name for run in unfinished],
        "kind": [run.recipe.kind for run in unfinished],
        "progress": [history.progress for history in histories],
        "held_out_perplexity": [history.best and history.best.held_out for history in histories],
    }


LISTINGS: dict[str, Callable[[], Columns]] = {
    "models": lambda: models(shelf.entries()),
    "corpora": lambda: corpus_rows(corpora.stored()),
    "catalogue": lambda: catalogue_items(catalogue.items()),
    "runs": _runs,
}
