"""What the user has chosen in some controls, as JSON's types and back again.

A panel names its controls in a `Keys`. Tabs and drop-down lists are kept by their titles, so that
a state can be written by hand.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import msgspec
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QSpinBox,
    QTabBar,
    QWidget,
)

from desktop_lm.gui.widgets.controls import want


class Kept(NamedTuple):
    kind: Any
    """The type that a stored value must convert to."""
    read: Callable[[], Any]
    """It gives None when there is nothing to keep."""
    write: Callable[[Any], object]


Keys = Mapping[str, QWidget | Kept]
"""They are restored in this order."""


Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Place = tuple[Count, Count]
"""A layer, and a unit or a head."""


def state_of(keys: Keys) -> dict[str, Any]:
    values = {key: _kept(each).read() for key, each in keys.items()}
    return {key: value for key, value in values.items() if value is not None}


def restore(keys: Keys, state: Mapping[str, Any]) -> None:
    """A value that is missing, or that its control cannot take, leaves the control as it is."""
    for key in filter(state.__contains__, keys):
        kept = _kept(keys[key])
        try:
            value = msgspec.convert(state[key], kept.kind)
        except (msgspec.ValidationError, UnicodeError):
            continue
        if state[key] != kept.read():
            kept.write(value)


def among(
    choices: Mapping[str, Any], read: Callable[[], Any], write: Callable[[Any], object]
) -> Kept:
    """One of `choices`, by its name. `write` is given the choice itself."""
    return Kept(str, read, lambda name: name in choices and write(choices[name]))


def one_of(names: Iterable[str], read: Callable[[], Any], write: Callable[[Any], object]) -> Kept:
    return among({name: name for name in names}, read, write)


def _kept(control: QWidget | Kept) -> Kept:
    match control:
        case Kept():
            return control
        case QTabBar():  # a title may end in a count, as "Versions (3)" does
            titles = [control.tabText(n).partition(" (")[0] for n in range(control.count())]
            usable = {
                title: n
                for n, title in enumerate(titles)
                if control.isTabVisible(n) and control.isTabEnabled(n)
            }
            return among(usable, lambda: titles[control.currentIndex()], control.setCurrentIndex)
        case QComboBox():
            return Kept(str, lambda: control.currentText() or None, lambda t: want(control, t))
        case QSpinBox() | QSlider():
            allowed = range(control.minimum(), control.maximum() + 1)
            return Kept(int, control.value, lambda n: n in allowed and control.setValue(n))
        case QCheckBox():
            return Kept(bool, control.isChecked, control.setChecked)
        case QLineEdit():
            return Kept(str, control.text, control.setText)
        case QPlainTextEdit():
            return Kept(str, control.toPlainText, control.setPlainText)
    raise TypeError(f"{type(control).__name__} has no value to keep")
