"""Numbers and missing values as spreadsheets and people write them."""

import math
import re
from collections.abc import Sequence

MISSING = frozenset({"", "?", "-", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N"})
_NO_VALUE = frozenset(mark.lower() for mark in MISSING) | {"none", "nat", "--", "–", "—", "n.a."}

_SIGNS = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "’": " ", "'": " "})
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ",. "}
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")


def has_no_value(cell: str) -> bool:
    """For a number or a time. More marks count here than for text, where `None` may be a name."""
    return cell.lower() in _NO_VALUE


def shown(cell: object) -> str:
    """A value, short enough for a message."""
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark of a column, where some cell can be read in only one way."""
    for mark in ",.":
        for cell in cells:
            if mark in cell[max(cell.rfind(","), cell.rfind("."), 0) :] and not (
                _GROUPED[mark].fullmatch(cell) or has_no_value(cell)
            ):
                return mark
    return None


def parse_number(cell: str, mark: str | None = None, largest: float = math.inf) -> float:
    """`mark` and `largest` settle whether `1,234` is about one or about a thousand."""
    text = cell.translate(_SIGNS).strip()
    for group in ",.":
        if _GROUPED[group].fullmatch(text):
            whole = float(text.replace(group, ""))
            if text.count(group) > 1 or (mark not in (None, group) and abs(whole) <= largest):
                return whole
            if group == "," and mark is None and abs(whole) <= largest:
                raise ValueError(
                    f"{shown(cell)} may be {whole:.0f} or {text.replace(',', '.')}; "
                    "write it with a decimal point and no thousands mark"
                )
    cut = max(text.rfind(","), text.rfind("."))
    head, tail = (text[:cut], "." + text[cut + 1 :]) if cut >= 0 else (text, "")
    last = text[cut] if tail else ""
    if any(grouped.fullmatch(head) for group, grouped in _GROUPED.items() if group != last):
        head = re.sub("[,. ]", "", head)
    if not _NUMBER.fullmatch(head + tail) or not math.isfinite(value := float(head + tail)):
        raise ValueError(f"{shown(cell)} is not a number")
    return value
