"""Where a job's time goes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from .. import _core
from .._checks import one_of
from .._core import Error
from ..parts import Grouping
from ._style import BLUE, GREY, INK, LONGEST_NAME, ORANGE, PALE, SKY, axes_for, legend, require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .._job import JobTotal

PART_LOOKS = {"kernels": (BLUE, ""), "library_calls": (ORANGE, "////"), "copies": (SKY, "....")}
MOST_PARTS = 10
MOST_GROUPS = 14


class Bar(NamedTuple):
    name: str
    seconds: float
    remark: str = ""
    look: str = ""  # A bar without one is pale.


def job(total: JobTotal, *, by: Grouping | None = None, ax: Axes | None = None) -> Axes:
    """The kernels, library calls and copies that take the most time, or the groups of them that do.

    Args:
        total: What `run` or `predict_job` returned.
        by: "kernel", "kind", "range", "module", "operator" or "line". The default is "kernel", or "kind" where the
            kernels that are too many to show outweigh the longest. Modules show their own time.
        ax: Where to draw.
    """
    require(total, "kernels", "a job's total")
    bars = _part_bars(total)
    if by is None:
        by = "kind" if max(bars[:-1], key=lambda bar: bar.seconds, default=bars[0]) != bars[0] else "kernel"
    one_of(by, get_args(Grouping), "by")
    if by != "kernel":
        bars = _group_bars(total, by)

    title = f"{total.job} on the {total.device_title}: {_core.format_seconds(total.seconds)}"
    if total.elapsed_seconds > 1.01 * total.seconds:
        title += f" busy of {_core.format_seconds(total.elapsed_seconds)}"
    ax = axes_for(ax, title + ("" if by == "kernel" else f", by {by}"), (8.5, 1.1 + 0.28 * len(bars)))
    labelled = {""}
    for row, (_, seconds, remark, look) in enumerate(bars):
        colour, hatch = PART_LOOKS.get(look, (PALE, ""))
        label = None if look in labelled else look.replace("_", " ")
        labelled.add(look)
        ax.barh(row, seconds, 0.7, color=colour, hatch=hatch, edgecolor="white", linewidth=0, label=label)
        text = ", ".join(filter(None, [_core.format_seconds(seconds), remark]))
        place: dict[str, Any] = {"xytext": (3, 0), "textcoords": "offset points", "va": "center", "parse_math": False}
        ax.annotate(text, (seconds, row), fontsize="small", color=INK if look else GREY, **place)
    ax.set_yticks(range(len(bars)), [bar.name for bar in bars], parse_math=False)
    room = 2.2 if by == "kind" else 1.7
    ax.set(xlim=(0, room * max(bar.seconds for bar in bars) or 1), ylim=(len(bars) - 0.4, -0.6), xticks=[])
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    if by == "kernel":
        legend(ax, loc="upper left", bbox_to_anchor=(0, 0), ncols=3, borderaxespad=0, borderpad=0.2)
    return ax


def _part_bars(total: JobTotal) -> list[Bar]:
    parts = [Bar(part.name, part.seconds, part.bottleneck, look) for look in PART_LOOKS for part in total[look]]
    parts.sort(key=lambda bar: -bar.seconds)
    bars, rest = parts[:MOST_PARTS], parts[MOST_PARTS:]
    if rest:
        bars.append(Bar(f"{len(rest)} more", sum(bar.seconds for bar in rest)))
    return [*bars, Bar("between launches", total.gap_seconds)]


def _group_bars(total: JobTotal, by: Grouping) -> list[Bar]:
    """The idle time is in the title: after a long set-up, its bar would leave no room for the others."""
    if by == "kind":
        return [
            Bar(kind.name, kind.seconds, f"led by {_shortened(kind.longest)}", "kernels") for kind in total.kinds[:-1]
        ]
    if by == "module":
        bars = [Bar(_shortened(module.name), module.own_seconds, module.type, "kernels") for module in total.modules]
    else:
        bars = [Bar(_shortened(group.name), group.seconds, "", "kernels") for group in total[f"{by}s"]]
    bars = sorted((bar for bar in bars if bar.seconds > 0), key=lambda bar: -bar.seconds)
    if not bars:
        raise Error(f"no work of {total.job} lies in any {by}")
    return bars[:MOST_GROUPS]


def _shortened(name: str) -> str:
    """Both ends stay, since a module's name is told apart by its last words."""
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
