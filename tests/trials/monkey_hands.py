"""What the monkey can do to a window: use any control on screen, as a mouse or keyboard would."""

import re

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QSpinBox,
    QTabBar,
)

from desktop_lm.gui.accessible import controls_in, name_of
from desktop_lm.gui.model_dialogs import AddDialog
from desktop_lm.library import catalogue

Key, Held, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
WORDS = [
    *(
        "the",
        "she",
        "was",
        "king",
        "woman",
        "horse",
        "very",
        "of",
        "zzyzx",
        "-",
        "+",
        ".",
        ",",
        "*",
    ),
    *(
        "“No!”",
        "<b>",
        "&",
        "(",
        "[",
        "\\",
        "|",
        ":",
        "7",
        "naïve",
        "Жук",
        "猫が",
        "שלום",
        "😀",
        "\n",
    ),
]
KEYS = [
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End),
    *(Key.Key_Backspace, Key.Key_Return, Key.Key_Space, Key.Key_Escape),
]
CHORDS = [Key.Key_A, Key.Key_Z, Key.Key_Z, Key.Key_C, Key.Key_X, Key.Key_V]
_NAMES = "|".join(re.escape(item.name) for item in catalogue.items())
SPARED = re.compile(rf"(?i:download)|^Get |^Quit|^Catalogue|{_NAMES}")
"""Whatever might download, and the way out."""


class Hands:
    """Each method does one thing, and says what."""

    def __init__(self, window, draw):
        self.window, self.draw = window, draw

    def act(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
        if dialogs := [each for each in self.window.findChildren(QDialog) if each.isVisible()]:
            if isinstance(dialogs[-1], AddDialog) or self.draw.random() < 0.3:
                dialogs[-1].close()
                return "close a dialog"
            return self.use_any(dialogs[-1])
        window = self.window
        choices = {
            lambda: self.use_any(window.panel): 45,
            lambda: self.use_any(window.centralWidget()): 25,
            lambda: self.use(window.text_area.editor): 10,
            self.switch_model: 9,
            lambda: self.use(window.tabs): 5,
            lambda: self.pick(self.draw.choice(window.menuBar().actions()).menu()): 6,
        }
        return self.draw.choices(list(choices), list(choices.values()))[0]()

    def switch_model(self):
        listed = self.window.sidebar.list
        item = listed.item(self.draw.randrange(listed.count()))
        said = f"model {item.text()}"
        listed.scrollToItem(item)
        QTest.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(item).center())
        return said

    def use_any(self, root):
        usable = [each for each in controls_in(root) if each.isVisible() and each.isEnabled()]
        return self.use(self.draw.choice(usable)) if usable else "nothing"

    def use(self, control):
        draw, said = self.draw, f"{type(control).__name__} {name_of(control)!r}"
        if not control.isVisible() or SPARED.search(name_of(control)):
            return "nothing"
        control.setFocus()
        match control:
            case QPushButton() if control.menu():
                return f"{said}: {self.pick(control.menu())}"
            case QAbstractButton():
                control.click()
            case QTabBar():
                spot = control.tabRect(number := draw.randrange(control.count())).center()
                said += f": {control.tabText(number)}"
                QTest.mouseClick(control, LEFT, pos=spot)
            case QComboBox() if control.count():
                control.setCurrentIndex(number := draw.randrange(control.count()))
                said += f": {(text := control.currentText())}"
                control.activated.emit(number)
                control.textActivated.emit(text)
            case QSpinBox() | QSlider():
                steps = draw.choice([-10, -3, -1, -1, 1, 1, 3, 10])
                control.setValue(control.value() + steps * control.singleStep())
                said += f": {control.value()}"
            case QLineEdit() | QPlainTextEdit() if draw.random() < 0.75:
                said += f": {self.type_in(control)!r}"
            case _:
                said += f": {self.point_at(control)}"
        return said

    def pick(self, menu):
        menu.aboutToShow.emit()
        offered = [each for each in menu.actions() if each.isEnabled() and each.text()]
        if not (offered := [each for each in offered if not SPARED.search(each.text())]):
            return "nothing"
        action = self.draw.choice(offered)
        said = action.text()
        if action.menu():
            return f"{said} > {self.pick(action.menu())}"
        action.trigger()
        return said

    def type_in(self, control):
        draw, chance = self.draw, self.draw.random()
        if chance < 0.2:
            QTest.keyClick(control, key := draw.choice(CHORDS), Held.ControlModifier)
        elif chance < 0.4:
            QTest.keyClick(control, key := draw.choice(KEYS))
        else:
            if chance < 0.5:
                control.selectAll()
            for letter in (key := " ".join(draw.choices(WORDS, k=draw.randint(1, 3))) + " "):
                if letter.isascii():
                    QTest.keyClick(control, Key.Key_Return if letter == "\n" else letter)
                else:  # QTest has no keys for these
                    self.paste(control, letter)
        return key

    def paste(self, control, text):
        QApplication.clipboard().setText(text)
        control.paste()

    def point_at(self, control):
        draw = self.draw
        area = control.viewport() if isinstance(control, QAbstractScrollArea) else control
        start, end = (
            QPoint(draw.randint(1, max(area.width(), 1)), int(draw.random() ** 2 * area.height()))
            for _ in range(2)
        )
        how = draw.choice(["click", "click", "click", "double", "drag", "wheel", "key"])
        if how == "key":
            QTest.keyClick(control, draw.choice(KEYS))
        elif how == "wheel":
            turn, none = QPoint(0, draw.choice([-360, -120, 120, 360])), Qt.MouseButton.NoButton
            places = QPointF(start), QPointF(area.mapToGlobal(start)), QPoint(), turn
            event = QWheelEvent(*places, none, Held.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
            QApplication.sendEvent(area, event)
        else:
            QTest.mousePress(area, LEFT, pos=start)
            if how == "drag":
                QTest.mouseMove(area, end)
            QTest.mouseRelease(area, LEFT, pos=end if how == "drag" else start)
            if how == "double":
                QTest.mouseDClick(area, LEFT, pos=start)
        return how
