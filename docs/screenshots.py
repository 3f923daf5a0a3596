"""Remake the pictures in docs/images: python docs/screenshots.py

The library must have GPT-2, and the catalogue's Austen novels.
"""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication
from scipy.cluster.vq import kmeans2

from desktop_lm.gui import application, theme
from desktop_lm.gui.examples import examples, inside_examples
from desktop_lm.gui.panels.read.panel import WHY
from desktop_lm.gui.runner import Runner
from desktop_lm.gui.window import Window
from desktop_lm.library import corpora, shelf


def settle(window):
    loop = QEventLoop()
    while True:
        QTimer.singleShot(200, loop.quit)
        loop.exec()
        if not any(runner.is_busy for runner in window.findChildren(Runner)):
            return


def save(window, name):
    settle(window)
    settle(window)  # lets the layout follow
    # 256 colours take a third of the space: the commonest, and means of the rest.
    image = QImage(window.size(), QImage.Format.Format_ARGB32)  # so text has no coloured fringes
    window.render(image)
    colours, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4).astype(float)
    means = kmeans2(channels, 128, minit="++", seed=0)[0].round().astype(np.uint8)
    table = [*colours[np.argsort(-counts)[:128]].tolist(), *means.view(np.uint32).ravel().tolist()]
    image = image.convertToFormat(QImage.Format.Format_Indexed8, table)
    image.save(str(Path(__file__).parent / "images" / f"{name}.png"), quality=0)


if __name__ == "__main__":
    qt = QApplication([])
    application.prepare(qt)
    window = Window()
    window.resize(1280, 720)
    window.set_theme(theme.LIGHT)
    window.show()
    window.workspace.choose([shelf.find("GPT-2")])
    window.text_area.show_example(examples().menu["Garden paths"][1])
    save(window, "read")

    window.set_theme(theme.DARK)
    window.text_area.show_example(examples().opening)
    window.tabs.setCurrentIndex(1)
    settle(window)
    window.generate.settings.temperature.choose(0.8)
    window.generate.settings.top_p.choose(0.9)
    window.generate.settings.seed.setValue(3)
    window.generate.length.setValue(21)
    window.details.continue_button.click()
    save(window, "generate")

    window.set_theme(theme.LIGHT)
    window.show_panel(window.embeddings)
    settle(window)
    window.embeddings.desk.map.colours.choose("cluster")
    window.embeddings.desk.study.ask("violin")
    settle(window)
    save(window, "embeddings")

    window.show_panel(window.inside)
    by_title = {example.title: example for example in inside_examples()}
    for name, title in (
        ("quotation-cell", "A quotation cell"),
        ("line-cell", "A line-position cell"),
        ("attention", "A pronoun and its antecedent"),
    ):
        window.inside.desk.show_example(by_title[title])
        save(window, name)

    window.show_panel(window.experiments)
    window.workspace.choose([window.workspace.first_starter])
    window.experiments.desk.lab.others = []
    window.experiments.desk.lab.show_bundled("garden-paths")
    save(window, "experiments")

    window.show_panel(window.corpus)
    counting = window.corpus.desk
    counting.reference.texts.list.choose([corpora.find("Austen novels")])
    save(window, "corpus")
    counting.show_view(counting.grammar)
    save(window, "grammar")
    window.show_panel(window.read)
    window.workspace.choose([window.workspace.first_starter])
    window.text_area.show_text(
        "She could not help thinking of her sister.", "thinking", lines_apart=False
    )
    window.text_area.notice.clear()
    window.read.views.setCurrentIndex(WHY)
    save(window, "why")

    window.read.restore({"view": "By word"})
    window.workspace.choose([shelf.find("Review sentiment")])
    window.text_area.show_example(examples().tasks["classifier"][0])
    save(window, "verdict")
    window.show_panel(window.generate)
    window.workspace.choose([shelf.find("English to Spanish")])
    settle(window)
    window.generate.write_button.click()
    save(window, "beams")
    window.show_panel(window.inside)
    window.inside.restore({"show": "Words that change places"})
    save(window, "alignment")

    window.workspace.choose([window.workspace.first_starter])
    window.show_panel(window.train)
    window.train.restore({"run": "Austen LSTM"})
    save(window, "train")
    window.close()
