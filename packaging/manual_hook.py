"""Puts the manual's pages into a wheel. Hatch's `force-include` takes no patterns."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Manual(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for page in Path(self.root, "docs").glob("*.md"):
            build_data["force_include"][str(page)] = f"desktop_lm/bundled/docs/{page.name}"
