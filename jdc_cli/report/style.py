"""The one look of jdc's pictures. Colours are safe for colour-blind readers; markers and dashes carry them in grey."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from jdc_cli.formats.atomic import write_atomically

WIDTH_IN = 7.0
# From the palettes of Okabe and Ito, and of Paul Tol.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INDIGO, WINE, OLIVE, GREY, BLACK = "#332288", "#882255", "#999933", "#777777", "#000000"
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE, OLIVE, GREY)
MARKERS = "os^vDPX<>ph"
SPECTROGRAM_COLOURS = "magma"

_RC: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "svg.hashsalt": "jdc",
    "text.parse_math": False,  # A class called $x$ stays as typed.
}


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: str


_LOOKS = {
    "ceiling": Look(BLACK, "", "--"),
    "auto": Look(BLACK, "*", "-"),
    "joint-bayes": Look(INDIGO, "P", "-"),
    "log-mel-svm": Look(OLIVE, "X", "--"),
    "sklearn": Look(OLIVE, "h", "-."),
    "pursuit": Look(RED, "p", "-"),
    "joint-qda": Look(WINE, "d", "-"),
    "local-joint-qda": Look(GREEN, "D", "-"),
    "expected-svm": Look(BLUE, "o", "-"),
    "expected-svm-clean": Look(SKY, "8", "--"),
    "projected-svm": Look(RED, "s", "-"),
    "projected-svm-clean": Look(ORANGE, "p", "--"),
    "ve-svm": Look(PINK, "^", "-."),
    "ve-knn": Look(OLIVE, "v", "-."),
    "agnostic-svm": Look(GREY, "x", ":"),
    "deconv-qda": Look(BLUE, "<", "-."),
    "deconv-svm": Look(ORANGE, ">", "-."),
    "deconv-1nn": Look(GREEN, "1", "-."),
    "norm-qda": Look(SKY, "2", ":"),
    "norm-svm": Look(RED, "+", ":"),
    "norm-1nn": Look(PINK, "3", ":"),
    "matched-filter": Look(ORANGE, "v", "--"),
    "cabrelli": Look(GREEN, "^", ":"),
    "d-norm-1nn": Look(GREY, "4", "--"),
    "joint-map": Look(BLUE, "s", "-."),
    "virtual-sv-svm": Look(INDIGO, "<", "--"),
    "robust-local-qda": Look(WINE, ">", ":"),
    "robust-local-bda": Look(PINK, "H", "--"),
    "expected-discriminant-svm": Look(INDIGO, "X", ":"),
}


def looks(kinds: Sequence[str]) -> list[Look]:
    """A kind has one look in every figure. A plug-in, or a second curve of one kind, takes a look that is free."""
    own = {kinds.index(kind): _LOOKS[kind] for kind in kinds if kind in _LOOKS}
    for index in (index for index in range(len(kinds)) if index not in own):
        colours, markers = [look.color for look in own.values()], [look.marker for look in own.values()]
        dashes = ("-", "--", "-.", ":")[index % 4]
        own[index] = Look(min(COLOURS, key=colours.count), min(MARKERS, key=markers.count), dashes)
    return [own[index] for index in range(len(kinds))]


@contextmanager
def figure(width_in: float = WIDTH_IN, height_in: float = 4.0) -> Iterator[Figure]:
    """Draw and save within this context."""
    with matplotlib.rc_context(_RC), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure((width_in, height_in), layout="constrained")


def rendered(picture: Figure, extension: str = "png", dpi: int | None = None) -> bytes:
    """Without dates or the library's name, so that the same results give the same bytes."""
    blank: dict[str, Any] = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
    data = io.BytesIO()
    for axes in picture.axes:
        # PostScript has no transparency, and an opaque band would hide its own curve. Lines stay vectors.
        axes.set_rasterization_zorder(1.5 if extension == "eps" else None)
    picture.savefig(data, format=extension, dpi=dpi, **({"metadata": blank[extension]} if extension in blank else {}))
    return data.getvalue()


def save(picture: Figure, path: Path) -> None:
    write_atomically(path, rendered(picture, path.suffix[1:]))
