"""A grammar in the library. Its folder holds its rules as they were written."""

from pathlib import Path

import msgspec

from desktop_lm.runtime.model import LanguageModel, Scope
from desktop_lm.text.tokens import Tokeniser

FILE = "grammar.txt"


class GrammarSettings(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="grammar"):
    rules: int
    categories: int

    def describe(self) -> dict[str, str]:
        return {
            "Type": "Grammar",
            "Shape": f"{self.rules:,} rules for {self.categories:,} categories",
        }

    def open(self, name: str, tokeniser: Tokeniser, scope: Scope, folder: Path) -> LanguageModel:
        from desktop_lm.runtime.grammars.model import GrammarModel  # SciPy is slow to load

        return GrammarModel(name, (folder / FILE).read_text("utf-8"))
