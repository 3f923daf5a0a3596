"""The dialogs for adding a model and for reading about one."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from desktop_lm.gui import dialogs
from desktop_lm.gui.widgets.controls import button, column, label, row
from desktop_lm.gui.widgets.titled_list import ROW_HEIGHT, TitledList
from desktop_lm.library import archive
from desktop_lm.library.shelf import Entry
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
        families = "Or type the id or address of any GPT-2, GPT-NeoX (Pythia) or Llama model."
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
                        tip="From Desktop LM, word2vec, GloVe or fastText.",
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
                f"Models (*{archive.SUFFIX} *.zip *.bin *.vec *.txt *.tsv *.gz *.xz *.bz2)",
            )
        )

    def _ask_for_folder(self) -> None:
        self._choose(dialogs.ask_for_folder(self, "Add a checkpoint"))

    def _choose(self, source: str | Path | None) -> None:
        if source:
            self.chosen.emit(source)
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
