"""A user's text, such as a category name, made fit to show."""

import re
import unicodedata
from functools import cache

# Tried in this order for characters that Matplotlib's own font lacks.
FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "Noto Sans", "Noto Sans Devanagari", "Noto Sans Bengali"),
    *("Noto Sans Tamil", "Noto Sans Thai", "Noto Sans Ethiopic", "Noto Emoji", "Symbola"),
    *("Arial Unicode MS", "Hiragino Sans", "PingFang SC", "Apple SD Gothic Neo"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Segoe UI Symbol"),
)


def visible(text: str) -> str:
    """The text on one line, with control characters and undecodable bytes written as escapes."""
    return re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", _escape, text)


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters. The middle goes, since long names often differ at one end."""
    if len(text) <= limit:
        return text
    tail = (limit - 1) // 2
    return text[: limit - 1 - tail] + "…" + text[len(text) - tail :]


def plain(name: str, limit: int | None = None) -> str:
    """What to hand Matplotlib so that it draws the name as it is, in at most `limit` characters.

    A character that no installed font has is written as its escape: empty boxes all look alike.
    """
    text = unicodedata.normalize("NFC", visible(name))
    text = re.sub(r"[^ -~]", lambda found: found[0] if _font(found[0]) else _escape(found), text)
    if limit is not None:
        text = shortened(text, limit)
    # Dollars would start mathematics, and legends leave out labels that open with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


@cache
def font_families() -> tuple[str, ...]:
    """Matplotlib's own font, then the fallbacks that are installed."""
    from matplotlib.font_manager import fontManager  # the web page needs no Matplotlib

    installed = set(fontManager.get_font_names())
    return ("DejaVu Sans", *(family for family in FALLBACK_FONTS if family in installed))


def is_truetype(text: str) -> bool:
    """Whether all of the text is drawn from TrueType fonts. Most CJK fonts are not."""
    return text.isascii() or not any(map(_has_postscript_outlines, set(map(_font, text))))


@cache
def _font(character: str) -> str:
    """The file of the first font that has the character; empty if none has."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    files = (findfont(FontProperties(family=[name])) for name in font_families())
    return next((str(file) for file in files if get_font(file).get_char_index(ord(character))), "")


@cache
def _has_postscript_outlines(file: str) -> bool:
    from matplotlib.font_manager import get_font

    limits = get_font(file).get_sfnt_table("maxp") if file else None
    return limits is not None and limits["maxPoints"] == 0  # only TrueType glyphs have points


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    if 0xDC80 <= code <= 0xDCFF:  # how Python holds a file name's byte that is not UTF-8
        return f"\\x{code - 0xDC00:02x}"
    return found[0].encode("unicode_escape").decode()
