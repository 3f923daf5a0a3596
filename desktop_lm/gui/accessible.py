"""A name for every control, for screen readers.

Qt names a button by its text. Any other control that was given no name takes that of the label
before it, or else its placeholder or the start of its tooltip. An empty plot says what kind it is.
"""

import html
import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QMenu,
    QScrollArea,
    QTabBar,
    QWidget,
)

_COMPOSITES = (QAbstractSpinBox, QComboBox, QTabBar, QHeaderView, QMenu)


def controls_in(root: QWidget) -> list[QWidget]:
    """Whatever the Tab key can reach, without the inner parts of Qt's own controls."""
    return [each for each in root.findChildren(QWidget) if _is_control(each)]


def name_of(control: QWidget) -> str:
    """As Qt would give it to a screen reader. A sign such as × is no name."""
    own = control.text() if isinstance(control, QAbstractButton) else ""
    return control.accessibleName() or (own if re.search(r"\w", own) else "")


def name_controls(root: QWidget) -> None:
    for control in controls_in(root):
        if not name_of(control):
            control.setAccessibleName(_derived(control))


def _is_control(widget: QWidget) -> bool:
    if isinstance(widget, QAbstractButton) and not widget.text() and widget.icon().isNull():
        return False  # it gets its text, and with it a name, when it is first needed
    if not widget.focusPolicy() & Qt.FocusPolicy.TabFocus or widget.focusProxy():
        return isinstance(widget, QAbstractSpinBox | QComboBox)
    parent = widget.parentWidget()
    if isinstance(widget, QScrollArea) or isinstance(parent, QAbstractScrollArea):
        return False
    while parent and not isinstance(parent, _COMPOSITES):
        parent = parent.parentWidget()
    return parent is None


def _derived(control: QWidget) -> str:
    if isinstance(control, QTabBar):
        return "Views"
    parent = control.parentWidget()
    siblings = [each for each in parent.children() if isinstance(each, QWidget)] if parent else []
    before = siblings[: siblings.index(control)][-1:]
    labels = [each.text() for each in before if isinstance(each, QLabel) and not each.wordWrap()]
    tip = html.unescape(re.sub("<[^>]*>", " ", control.toolTip())).partition(". ")[0]
    kind = re.sub(r"\B(?=[A-Z])", " ", type(control).__name__).capitalize()
    is_ours = type(control).__module__.startswith("desktop_lm")
    found = (*labels, control.property("placeholderText") or "", tip, kind * is_ours)
    return next((each.strip(" .:") for each in found if re.search(r"[^\W\d]", each)), "")
