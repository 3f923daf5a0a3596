"""The dialogs for adding a model, for mixing two, and for reading about one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from desktop_lm.gui import dialogs
from desktop_lm.gui.widgets.controls import button, column, combo_box, label, row, spin_box
from desktop_lm.gui.widgets.titled_list import ROW_HEIGHT, TitledList
from desktop_lm.library import archive, making
from desktop_lm.library.shelf import Entry, free_name
from desktop_lm.library.suggestions import suggestions

_MARGINS = (20, 18, 20, 18)


class AddDialog(QDialog):
    chosen = Signal(object)
    """With a hub id or a path. The dialog closes, and the work goes on in the background."""

    def __init__(self, parent: QWidget, present: set[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list, self.hub_id = TitledList(), QLineEdit()
        self.hub_id.setPlaceholderText("owner/model")
        self.hub_id.setAccessibleName("Hugging Face id")
        self.download_button = button(
            "Download", lambda: self._choose(self.hub_id.text()), "primary"
        )
        self.download_button.setDefault(True)
        rows = [
            (
                f"{each.name}  ·  {'in your library' if each.id in present else each.size}",
                each.about,
                False,
            )
            for each in suggestions()
        ]
        self.list.show_rows(rows, -1)
        self.list.setFixedHeight(ROW_HEIGHT * len(rows) + 4)
        self.list.currentRowChanged.connect(
            lambda number: self.hub_id.setText(suggestions()[number].id)
        )
        self.list.itemDoubleClicked.connect(self.download_button.click)
        self.hub_id.textChanged.connect(
            lambda text: self.download_button.setEnabled(bool(text.strip()))
        )
        missing = [number for number, each in enumerate(suggestions()) if each.id not in present]
        self.list.setCurrentRow(missing[0] if missing else 0)
        families = "Or type the id of any GPT-2, Pythia, Llama, BERT, DistilBERT or RoBERTa model."
        self.setLayout(
            column(
                label("From the Hugging Face hub", "heading"),
                self.list,
                label(families, "muted"),
                row(self.hub_id, self.download_button),
                12,
                label("From this computer", "heading"),
                row(
                    button(
                        "Model or vector file…",
                        self._ask_for_file,
                        tip=(
                            "From Desktop LM, word2vec, GloVe or fastText; n-grams in ARPA; or "
                            "a grammar."
                        ),
                    ),
                    button(
                        "Checkpoint folder…", self._ask_for_folder, tip="A folder with config.json."
                    ),
                    None,
                    button("Cancel", self.reject),
                ),
                label("You can also drop either on the window.", "muted"),
                spacing=8,
                margins=_MARGINS,
            )
        )
        self.setMinimumWidth(520)

    def _ask_for_file(self) -> None:
        self._choose(
            dialogs.ask_to_open(
                self,
                "Add a model",
                (
                    f"Models (*{archive.SUFFIX} *.zip *.arpa *.lm *.pcfg *.mrg *.bin *.vec *.txt "
                    "*.tsv *.gz *.xz *.bz2)"
                ),
            )
        )

    def _ask_for_folder(self) -> None:
        self._choose(dialogs.ask_for_folder(self, "Add a checkpoint"))

    def _choose(self, source: str | Path | None) -> None:
        if source:
            self.chosen.emit(source)
            self.accept()


class MixDialog(QDialog):
    chosen = Signal(object)
    """With the work that makes the mixture."""

    def __init__(self, parent: QWidget, first: Entry, models: list[Entry]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mix two models")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._first = first
        self._others = [
            each for each in models if each != first and making.share_tokens(first, each)
        ]
        self.other = combo_box(
            "The other model", {n: (e.name, "") for n, e in enumerate(self._others)}
        )
        self.weight = spin_box("Weight", 1, 99, 50, suffix="%")
        self.mix_button = button("Mix", self._mix, "primary")
        self.mix_button.setEnabled(bool(self._others))
        about = (
            "Each word gets the weighted mean of their probabilities. The two must share a "
            "vocabulary: in Train, set Vocabulary to that of this model."
        )
        self.setLayout(
            column(
                row(self.weight, label(f"of {first.name}, and the rest of")),
                *(self.other, label(about, "muted", wrap=True)),
                row(None, button("Cancel", self.reject), self.mix_button),
                spacing=10,
                margins=_MARGINS,
            )
        )
        self.setMinimumWidth(440)

    def _mix(self) -> None:
        first, second = self._first, self._others[self.other.currentIndex()]
        name = free_name(f"{first.name[:35]} + {second.name[:35]}")
        self.chosen.emit(partial(making.mix, first, second, self.weight.value() / 100, name))
        self.accept()


class ModelFacts(QDialog):
    def __init__(self, parent: QWidget, entry: Entry) -> None:
        super().__init__(parent)
        self.setWindowTitle(entry.name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        facts = entry.manifest.describe() if entry.manifest else {"Problem": entry.problem}
        form = QFormLayout(horizontalSpacing=20, verticalSpacing=8)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for heading, fact in (facts | {"Folder": str(entry.folder)}).items():
            value = label(fact[:600], wrap=True)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            form.addRow(label(heading, "muted"), value)
        close = row(None, button("Close", self.accept))
        self.setLayout(
            column(
                label(entry.name, "strong", wrap=True), form, close, spacing=14, margins=_MARGINS
            )
        )
        self.resize(580, self.heightForWidth(580))
