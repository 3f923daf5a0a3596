"""The menus above the text: what is scored, what the colours mean, and which models compare."""

from functools import partial

from PySide6.QtWidgets import QMenu

from desktop_lm.gui.measures import DIFFERENCE, MEASURES
from desktop_lm.gui.widgets import controls
from desktop_lm.gui.widgets.controls import add_action
from desktop_lm.gui.workspace import Workspace
from desktop_lm.library.shelf import Entry

_MOST_COMPARED = 6
_LEVELS = {
    "words": "What stands between spaces, with its punctuation.",
    "pieces": "The tokens that the model itself predicts.",
}


def can_differ(workspace: Workspace) -> bool:
    return len(workspace.chosen) > 1 and workspace.options.level == "words"


def fill_levels(workspace: Workspace, menu: QMenu) -> None:
    for level, tip in _LEVELS.items():
        choose = partial(workspace.set_options, level=level)
        add_action(
            menu, level.capitalize(), choose, checked=level == workspace.options.level, tip=tip
        )
    controls.exclusive(menu.actions())


def fill_measures(workspace: Workspace, menu: QMenu) -> None:
    for name, measure in (MEASURES | {"difference": DIFFERENCE}).items():
        choose = partial(workspace.set_options, measure=name)
        chosen = name == workspace.options.measure
        action = add_action(menu, measure.title, choose, checked=chosen, tip=measure.meaning)
        action.setEnabled(measure is not DIFFERENCE or can_differ(workspace))
    controls.exclusive(menu.actions())


def fill_models(workspace: Workspace, menu: QMenu) -> None:
    chosen = workspace.chosen
    for entry in workspace.peers:
        action = add_action(
            menu, entry.name, partial(_toggle, workspace, entry), checked=entry in chosen
        )
        action.setEnabled(entry in chosen or len(chosen) < _MOST_COMPARED)
    menu.addSeparator()
    alone = add_action(menu, "Stop comparing", lambda: workspace.choose(chosen[:1]))
    alone.setEnabled(len(chosen) > 1)


def _toggle(workspace: Workspace, entry: Entry) -> None:
    chosen = workspace.chosen
    others = [each for each in chosen if each != entry]
    workspace.choose(others if entry in chosen else [*chosen, entry])
