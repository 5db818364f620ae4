"""Matplotlib figures, with no window and no global state."""

from pathlib import Path
from typing import TYPE_CHECKING

from smartsan.model.errors import InputError, missing_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> "Figure":
    """The size is in inches."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("a picture", "plots") from None
    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise InputError(f"{path}: a picture's name must end in .png, .svg, .pdf or .jpg")
    try:
        figure.savefig(path, dpi=130)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
