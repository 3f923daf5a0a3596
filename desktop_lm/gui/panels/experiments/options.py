"""The conventions of an experiment that a user may change."""

from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu

from desktop_lm.analysis.experiments.ranking import CHANNELS
from desktop_lm.gui.panels.experiments.lab import Lab
from desktop_lm.gui.widgets.controls import add_action, exclusive
from desktop_lm.library import corpora

_SWITCHES = {
    "corrected": (
        "Correct regions for leading spaces",
        "Turn it off to compare with published SyntaxGym results.",
    ),
    "with_end": ("Count the end token", "In a whole sentence's score."),
    "keep_unknown": (
        "Keep items that turn on unknown words",
        "The unknown token has a whole class's probability, so this favours ignorance.",
    ),
    "snapshots": (
        "Learning curves",
        "Score each stage of training too, for models that were trained here.",
    ),
}


def fill_options(lab: Lab, menu: QMenu) -> None:
    options = lab.options
    for name, (title, tip) in _SWITCHES.items():
        is_on = getattr(options, name)
        add_action(
            menu, title, partial(lab.set_options, **{name: not is_on}), checked=is_on, tip=tip
        )
    menu.addSeparator()
    for name, title, choices in (
        (
            "spillover",
            "Spillover after a marked region",
            {n: f"{n} word{'s' * (n > 1)}" for n in (1, 2, 3)},
        ),
        (
            "frequencies",
            "Word frequencies from",
            {"": "Nowhere"} | {each.id: each.name for each in corpora.stored()},
        ),
        (
            "channel",
            "Channel scores are",
            {
                "auto": "Whatever they look like",
                **{str(k): v.capitalize() for k, v in CHANNELS.items()},
            },
        ),
    ):
        submenu = menu.addMenu(title)
        for value, text in choices.items():
            add_action(
                submenu,
                text,
                partial(lab.set_options, **{name: value}),
                checked=value == getattr(options, name),
            )
        exclusive(submenu.actions())

    def ask_weight() -> None:
        weight, is_given = QInputDialog.getDouble(
            menu, "The channel", "Its weight against the model", options.channel_weight, 0, 1_000, 2
        )
        if is_given:
            lab.set_options(channel_weight=weight)

    add_action(menu, f"The channel's weight: {options.channel_weight:g}…", ask_weight)
