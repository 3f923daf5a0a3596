import json

from desktop_lm.gui.window import Window
from desktop_lm.jobs import Job
from desktop_lm.library import corpora
from tests.support import TEXT

CHOSEN = {
    "read": {"view": "Chain rule"},
    "generate": {"method": "Beam search", "beams": 6, "temperature": 0.5, "seed": 3, "length": 9},
    "embeddings": {
        "query": "cat, dog, oak",
        "method": "3CosMul",
        "lists": "pets: cat dog",
        "colour": "word lists",
        "against": "Austen LSTM",
        "view": "Compare",
    },
    "inside": {"view": "One head", "head": [1, 4], "find": "between", "target": "very"},
    "experiments": {"suite": "garden-paths", "with": ["Melville trigram"], "view": "Methods"},
    "corpus": {"corpora": ["mine"], "query": "the", "grammar": "S -> a", "view": "Concordance"},
    "train": {"kind": "N-gram", "corpora": ["mine"], "order": 4, "name": "Mine", "more": True},
}


def visit(app, name, state):
    panel = getattr(app.window, name)
    panel.restore(state)
    app.window.show_panel(panel)
    app.settle()
    return panel


def test_every_panel_comes_back_as_it_was_and_ignores_nonsense(app, write):
    corpora.add_files([write(TEXT, "mine.txt")], None, Job())
    app.pick("Austen transformer")
    for name, chosen in CHOSEN.items():
        panel = visit(app, name, chosen)
        state = json.loads(json.dumps(panel.state()))
        assert state == panel.state() == state | chosen, name
        for wrong in (None, -99, 10**30, [[]], {"a": 1}):
            panel.restore(dict.fromkeys([*state, "unknown"], wrong))
        panel.restore({"view": "No such view"})
        assert panel.state() == state, name
    assert app.window.embeddings.desk.study.answer.kind == "set"
    assert app.window.train.desk.form.recipe().order == 4
    assert app.window.corpus.desk.concordance.lines.table.columns["match"][0].lower() == "the"
    heads = visit(app, "inside", {"head": [99, 99]}).desk.heads
    assert heads.chosen < (9, 9)


def test_an_edited_sheet_waits_in_a_panel_that_is_not_built_yet(app):
    desk = visit(app, "experiments", {"suite": "garden-paths"}).desk
    desk.stimuli.table.cells.setData(desk.stimuli.table.cells.index(0, 2), "Mine")
    app.settle()
    state, later = json.loads(json.dumps(app.window.experiments.state())), Window()
    later.experiments.restore(state)
    assert later.experiments.state() == state and not later.experiments.children()[2:]
    assert later.experiments.desk.lab.suites == desk.lab.suites
    assert desk.lab.suites[0].sheet.rows[0][2] == "Mine"
    later.close()
    later.deleteLater()


def test_a_step_of_a_tour_can_name_an_example_of_inside(app):
    desk = visit(app, "inside", {"show": "A line-position cell"}).desk
    assert (app.workspace.chosen[0].name, desk.units.place) == ("War and Peace LSTM", (1, 233))
    desk = visit(app, "inside", {"view": "All units", "unit": [0, 5], "signal": "hidden"}).desk
    assert (desk.view.picture.grid.meaning, desk.units.place) == ("hidden", (0, 5))
