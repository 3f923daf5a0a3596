"""Translators, labellers and masked models, in the panels."""

import numpy as np
import pytest

from desktop_lm.analysis.inside.alignment import STATES
from desktop_lm.gui.examples import examples
from desktop_lm.gui.panels.generate.panel import BEAMS
from tests.support import add_here
from tests.training.test_masked import make_masked

REVIEWS = """sentence\tlabel
I loved it.\tpositive
It was awful.\tnegative
It was not bad.\tpositive
"""


def visit(app, name, **state):
    panel = getattr(app.window, name)
    panel.restore(state)
    app.window.show_panel(panel)
    app.settle()
    return panel


def show(app, task, title):
    (example,) = [each for each in examples().tasks[task] if each.title == title]
    app.window.text_area.show_example(example)
    app.settle()


def test_a_translation_is_scored_written_and_aligned(app):
    app.pick("English to Spanish")
    assert app.workspace.source == examples().tasks["translates"][0].source
    show(app, "translates", "A mistake of gender")
    assert app.workspace.comparison.units.surprisal.argmax() == app.workspace.index
    chart = visit(app, "read", view="Quality").trial.chart.chart
    assert (chart.measure, chart.across) == ("BLEU", "words in the source")
    assert len(chart.facets[""][0].y) > 3

    generate = visit(app, "generate")
    app.click(generate.write_button)
    assert (app.workspace.text, generate.views.currentIndex()) == ("La casa es muy pequeña.", BEAMS)
    winner = [node.label for step in generate.beams.steps for node in step if node.wins]
    assert "".join(winner).startswith("Lacasaesmuypequeña.")
    assert generate.versions.versions[0].text == "La casa es muy pequeño."

    view = visit(app, "inside", show="Words that change places").desk.view
    grid = view.picture.grid
    looks_at = dict(zip(grid.rows, np.array(grid.columns)[grid.values.argmax(axis=1)], strict=True))
    assert (looks_at["coche"], looks_at["rojo."]) == ("car.", "red")
    visit(app, "inside", matrix=STATES)
    assert view.picture.grid.meaning == "state"


def test_a_classifiers_verdict_and_its_errors(app, write):
    app.pick("Review sentiment")
    pane = app.window.read.verdict
    found = pane.verdict
    assert (pane.title.text(), found.words[found.support.argmax()]) == ("positive", "wonderful")
    assert (pane.plot.chart.series[0].values[-4:] > 0.5).tolist() == [False, False, True, True]
    trial = visit(app, "read", view="Quality").trial
    trial.test(write(REVIEWS, "reviews.tsv"))
    app.settle()
    assert trial.matrix.grid.texts == [["1", ""], ["1", "1"]]
    trial.matrix.picked.emit(1, 0)
    assert trial.table.columns["text"] == ["It was not bad."]
    trial.table.row_opened.emit(0)
    app.settle()
    assert (app.workspace.text, pane.title.text()) == ("It was not bad.", "negative")

    assert "cannot write" in visit(app, "generate").obstacle.text()
    visit(app, "inside", show="A sentiment cell")
    marks, text = app.editor.marks, app.workspace.text
    assert [text[a:b] for a, b in marks.spans[marks.values < -0.01]] == ["awful", "slow", "."]


def test_a_tag_waits_for_the_next_word(app):
    app.pick("English tagger")
    found = app.window.read.verdict.verdict
    assert [found.labels[each.argmax()] for each in found.so_far[2:4]] == ["PART", "ADP"]
    show(app, "tagger", "One word, two tags")
    assert app.window.read.verdict.words.columns["tag"][1::6] == ["VERB", "NOUN"]


def test_the_form_reads_a_file_of_examples_and_runs_show_their_quality(app, write):
    desk = visit(app, "train", kind="Classifier").desk
    form = desk.form
    app.window.train.receive([write(REVIEWS.replace("negative", "positive"), "one.tsv")])
    app.settle()
    assert "all have the label" in form.examples.about.text() and not form.train_button.isEnabled()
    app.window.train.receive([path := write(REVIEWS, "reviews.tsv")])
    app.settle()
    assert form.examples.table.columns["answer"] == ["positive", "negative", "positive"]
    assert form.train_button.isEnabled()
    recipe = form.recipe()
    assert (recipe.name, recipe.corpora) == ("reviews classifier", (str(path),))
    listed = " ".join(desk.list.item(row).toolTip() for row in range(desk.list.count()))
    assert "· BLEU " in listed and "· accuracy " in listed


def test_a_masked_model_in_every_panel(app, tmp_path):
    make_masked(tmp_path / "tiny", "bert")
    app.workspace.refresh_library(add_here(tmp_path / "tiny").folder)
    app.put("The ___ was lit.", "___")
    assert app.window.read.plot.chart.title == "Pseudo-surprisal by word (bits)"
    bars = app.window.details.bars
    bars.picked.emit(next(bar.tokens for bar in bars.bars if bar.label.isalpha()))
    app.settle()
    assert "___" not in app.workspace.text
    assert visit(app, "generate").obstacle.isVisible()

    weights = visit(app, "inside", view="One head", hide_start=False).desk.view.matrix.grid.values
    assert weights[1, -1] > 0  # it looks ahead
    assert weights.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert "pseudo-surprisal" in visit(app, "experiments", suite="agreement").conventions()[0]
    app.workspace.embed(app.workspace.chosen[0])
    assert (
        visit(app, "embeddings", query="the")
        .desk.results.heading.text()
        .startswith("NEAREST SUBWORDS")
    )
