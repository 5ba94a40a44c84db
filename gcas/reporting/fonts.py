"""Installed fonts for the characters that matplotlib's own font lacks, such as Chinese ones."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_fallback_families: dict[str, None] = {}
"""Those that some text has needed so far, in order."""


def find_fonts_for(text: str) -> None:
    """Look for installed fonts that have whichever characters of a text the usual font lacks."""
    if not text.isascii():
        usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
        lacking = (code for code in map(ord, text) if not usual.get_char_index(code))
        _fallback_families.update(dict.fromkeys(filter(None, map(_family_with, lacking))))


def use_found_fonts(figure: Figure) -> None:
    """Let the texts of a figure fall back on those fonts."""
    for text in figure.findobj(Text) if _fallback_families else ():
        if not text.get_text().isascii():
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *_fallback_families])))


@cache
def _family_with(code: int) -> str | None:
    # Not matplotlib's own list of fonts, which is made once and never learns of those installed later.
    for path in _installed_fonts():
        try:
            font = FT2Font(path)
            if font.get_char_index(code):
                font_manager.fontManager.addfont(path)
                # It serves for titles too, or matplotlib would complain of a family that has no bold.
                font_manager.fontManager.ttflist.append(replace(font_manager.ttfFontProperty(font), weight=700))
                return font.family_name
        except (OSError, RuntimeError):  # Such as a font of coloured bitmaps, which matplotlib cannot draw.
            continue
    return None


@cache
def _installed_fonts() -> list[str]:
    """Those without serifs come first, to match the rest of the figure."""
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("sans" not in Path(path).name.lower(), path))
