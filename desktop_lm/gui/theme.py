"""Light and dark: every colour and font of the window."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from desktop_lm.places import RESOURCES


@dataclass(frozen=True)
class Theme:
    surface: str
    side: str
    text: str
    muted: str
    faint: str
    line: str
    outline: str
    accent: str
    action: str
    selection: str
    bar: str
    warning: str
    series: tuple[str, ...]
    """One colour a model, after Okabe and Ito: they stay apart for colour-blind readers."""
    groups: tuple[str, ...]
    """For groups of points, after Paul Tol. Labels, not colours alone, say what a group is."""
    scales: dict[str, tuple[str, ...]]
    """Evenly spaced stops. Lightness changes steadily, so that hue is never the only cue."""


LIGHT = Theme(
    surface="#ffffff",
    side="#f4f5f8",
    text="#1c2230",
    muted="#626c80",
    faint="#a3abba",
    line="#e2e5eb",
    outline="#ccd1db",
    accent="#2b6fdd",
    action="#2b6fdd",
    selection="#dfe9fb",
    bar="#8db1f0",
    warning="#fdeadf",
    series=("#2b6fdd", "#d55e00", "#009e73", "#cc79a7", "#b58500", "#56b4e9"),
    groups=("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#ee7733", "#44aa99"),
    scales={
        "ranks": ("#1d4f9e", "#5f95e6", "#aecaf4", "#d5e2f7"),
        "warm": ("#fffdf8", "#fff1cf", "#fed69b", "#fbac76", "#f47f57"),
        "cool": ("#f8fafe", "#cfe0fa", "#a9c6f5", "#8cb2f0", "#729fea"),
        "violet": ("#fdfbff", "#efe6fa", "#dccaf4", "#c5a8ec", "#ad86e2"),
        "diverging": ("#729fea", "#c1d6f8", "#f8f8f8", "#fdd0a2", "#f48a57"),
    },
)
DARK = Theme(
    surface="#191c23",
    side="#20242d",
    text="#e9ecf2",
    muted="#9ba4b6",
    faint="#5f6879",
    line="#2e333f",
    outline="#434a5a",
    accent="#74a7f7",
    action="#3572d8",
    selection="#29395a",
    bar="#4f7fd0",
    warning="#4a2d20",
    series=("#74a7f7", "#f08c45", "#35c49a", "#e39ac3", "#e6cf52", "#9ad5f5"),
    groups=("#6699dd", "#ee6677", "#44bb55", "#ccbb44", "#88ddff", "#cc66aa", "#ee8844", "#44ccb8"),
    scales={
        "ranks": ("#d3e4ff", "#6f9fe8", "#39598f", "#2a3a58"),
        "warm": ("#1f2128", "#3a3226", "#63461f", "#8f5320", "#b9501f"),
        "cool": ("#1d212a", "#243859", "#294a82", "#2c58a6", "#2f64c6"),
        "violet": ("#1f2029", "#322a4a", "#48356f", "#604196", "#7a4dbd"),
        "diverging": ("#2f64c6", "#27406d", "#23262d", "#69421f", "#b9561f"),
    },
)

APPEARANCES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

_current, _is_large = LIGHT, False


def current() -> Theme:
    return _current


def scaled(pixels: int, factor: float = 1.25) -> int:
    """A size, enlarged in presentation mode."""
    return round(pixels * factor) if _is_large else pixels


def reading_font(pixels: int) -> QFont:
    """For the user's own text."""
    font = QFont(["Noto Serif", "Georgia", "Cambria", "DejaVu Serif"])
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(pixels)
    return font


def small_font(pixels: int = 12, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QApplication.font()
    font.setPixelSize(scaled(pixels, 1.17))  # drawings have room for only a little more
    font.setWeight(weight)
    return font


def named(appearance: str) -> Theme:
    is_night = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return {"light": LIGHT, "dark": DARK}.get(appearance, DARK if is_night else LIGHT)


def apply(theme: Theme, *, is_large: bool = False) -> None:
    """Restyle the application. Widgets that paint themselves get a change event, and repaint."""
    global _current, _is_large
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if (theme, is_large) == (_current, _is_large) and application.styleSheet():
        return  # restyling visits every widget
    _current, _is_large = theme, is_large
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.side), QColor(theme.surface))
    for colour, roles in (
        (theme.surface, (role.Window, role.Base)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.action, (role.Highlight,)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    application.setPalette(palette)
    sheet = Template((RESOURCES / "style.qss").read_text("utf-8"))
    if (font := application.font()).pixelSize() != scaled(13):
        font.setPixelSize(scaled(13))
        application.setFont(font)
    sizes = {f"type{pixels}": f"{scaled(pixels)}px" for pixels in (11, 12, 15, 18)}
    application.setStyleSheet(
        sheet.substitute(asdict(theme) | sizes, resources=RESOURCES.as_posix())
    )
