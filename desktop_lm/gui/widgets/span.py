"""Which rows, or columns, of something larger are in view."""

import math


class Span:
    def __init__(self) -> None:
        self.count, self.first = 0, 0.0
        self.wanted: float | None = None
        """The size of a cell in pixels, once the user has zoomed."""
        self.size, self.shown = 1.0, 0
        self._limits = (1.0, 1.0)

    @property
    def places(self) -> range:
        return range(int(self.first), int(self.first) + self.shown)

    def fit(self, room: float, least: float, most: float) -> None:
        """Unless zoomed, show all that has room at `least` pixels a cell."""
        room = max(room, 1)
        whole = min(room / max(self.count, 1), most)
        self._limits = whole, most
        size = min(max(self.wanted or least, whole), most)
        self.shown = min(max(math.floor(room / size + 1e-6), 1), self.count)
        self.size = min(room / max(self.shown, 1), most)
        self.pan(0)

    def pan(self, pixels: float) -> None:
        self.first = min(max(self.first - pixels / self.size, 0), self.count - self.shown)

    def zoom(self, factor: float, about: float) -> None:
        """The place `about` pixels from the edge stays put."""
        size = min(max((self.wanted or self.size) * factor, self._limits[0]), self._limits[1])
        self.first = max(self.first + about / self.size - about / size, 0)
        self.wanted = self.size = size

    def reveal(self, place: int) -> None:
        if place >= 0 and place not in self.places:
            self.first = place - self.shown * 0.6
            self.pan(0)

    def at(self, pixels: float) -> int:
        return min(int(self.first) + int(pixels / self.size), self.count - 1)

    def pixel(self, place: float) -> float:
        return (place - int(self.first)) * self.size
