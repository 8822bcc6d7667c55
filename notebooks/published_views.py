"""The tables and pictures that the A100's and the RTX 4090's notebooks share."""

from statistics import mean, median
from typing import Any

from support import SERIES, duration, errors_by_group, panels, say, table

import roofcast as rc
from tests.validation import curves, libraries
from tests.validation.outcomes import grouped
from tests.validation.published import SOURCES, error_of

Row = dict[str, Any]
COUNTED = ("bytes", "flops", "sm_clock_mhz")  # parameters that say how a row was measured, not what ran


def trusted(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not row["distrusted"]]


def blind(rows: list[Row]) -> list[Row]:
    return [row for row in trusted(rows) if row["first_seconds"]]


def show_errors(rows: list[Row]) -> None:
    parts = {
        "Blind, as first predicted": (blind(rows), "first"),
        "All trusted rows, today": (trusted(rows), "predicted"),
    }
    for ax, (title, (part, model)) in zip(panels(2, 3.6), parts.items(), strict=True):
        groups = dict(sorted(grouped(part, lambda row: row["family"]).items())) | {"all": part}
        errors_by_group(ax, {name: [error_of(row, model) for row in alike] for name, alike in groups.items()})
        ax.set_title(title)


def show_summary(rows: list[Row]) -> None:
    parts = {
        "**Blind, as first predicted**": (blind(rows), "first"),
        "The same rows, today": (blind(rows), "predicted"),
        "In view while the model was built": ([row for row in trusted(rows) if not row["first_seconds"]], "predicted"),
        "Distrusted": ([row for row in rows if row["distrusted"]], "predicted"),
        "All, with the distrusted": (rows, "predicted"),
    }
    table(
        {
            "Rows": name,
            "Count": len(part),
            "Mean error": f"{mean(abs(error_of(row, model)) for row in part):.1%}",
            "Median": f"{median(abs(error_of(row, model)) for row in part):.1%}",
            "Bias": f"{median(error_of(row, model) for row in part):+.1%}",
            "Plain roofline's mean": f"{mean(abs(error_of(row, 'roofline')) for row in part):.0%}",
        }
        for name, (part, model) in parts.items()
    )


def show_library_rows(card: str) -> None:
    rows = [row for row in libraries.published_rows() if libraries.card_of(row) == card]
    groups = grouped(rows, lambda row: f"{row['source']}, {row['dtype']}") | {"all": rows}
    errors = {name: list(libraries.errors_of(part)) for name, part in groups.items()}
    (ax,) = panels(1, 2.6)
    errors_by_group(ax, errors)
    ax.set_title(f"rc.gemm against published cuBLAS times: mean error {mean(map(abs, errors['all'])):.1%}")


def name_of(row: Row) -> str:
    settings = [item for item in row["parameters"].split(";") if not item.startswith(COUNTED)]
    return f"`{row['kernel_key']}` {' '.join(settings)}"


def show_rows(rows: list[Row]) -> None:
    """A table for each source, under its citation."""
    for key, part in grouped(rows, lambda row: row["source_key"]).items():
        source, card = SOURCES[key], rc.device(part[0]["card"])
        doubt = f" † Distrusted: {source['distrust']['why']}." if "distrust" in source else ""
        say(f"**[{source['citation']}]({source['url']})**, predicted for the {card.title}. {source['timing']}{doubt}")
        table(
            {
                "Kernel": name_of(row) + " †" * bool(row["distrusted"]),
                "Published": duration(row["published_seconds"]),
                "Predicted": duration(row["predicted_seconds"]),
                "Error": f"{error_of(row):+.0%}",
                "Blind": f"{error_of(row, 'first'):+.0%}" if row["first_seconds"] else "",
                "Plain roofline": f"{error_of(row, 'roofline'):+.0%}",
                "Limit": row["bottleneck"],
            }
            for row in part
        )


def show_misses(rows: list[Row], causes: dict[tuple[str, ...], str], least: float = 0.15) -> None:
    """The trusted rows that err by more than `least`. A cause's key holds the starts of its kernels' names."""

    def cause_of(row: Row) -> str:
        known = (cause for starts, cause in causes.items() if name_of(row).replace("`", "").startswith(starts))
        return next(known, "**No cause found yet.**")

    misses = sorted((row for row in trusted(rows) if abs(error_of(row)) > least), key=lambda row: -abs(error_of(row)))
    say(f"{len(misses)} of the {len(trusted(rows))} trusted rows are off by more than {least:.0%}.")
    for cause, part in grouped(misses, cause_of).items():
        say("\n".join([f"{cause}\n", *(f"- {name_of(row)}: {error_of(row):+.0%}" for row in part)]))


def show_curves(group: str) -> None:
    sweeps, notes = curves.SWEEPS[group], []
    for ax, sweep in zip(panels(len(sweeps), 2.6), sweeps, strict=True):
        curve, points = sweep.curve, curves.compared(sweep)
        xs = [point["x"] for point in points]
        ax.plot(xs, [point["predicted"] for point in points], ".-", color=SERIES[0].colour, label="roofcast")
        ax.plot(xs, [point["published"] for point in points], "x", color=SERIES[1].colour, label="published")
        ax.set(title=f"{curve.title}\n{rc.device(sweep.card).title}", xlabel=curve.x_label, ylabel=curve.y_label)
        ax.set_xscale("log" if max(xs) > 100 * min(xs) else "linear")
        ax.set(yscale="log") if curve is curves.ROOFLINE else ax.set_ylim(bottom=0)
        ax.grid()
        notes.append(
            {
                "Curve": curve.title,
                "Card": sweep.card,
                "Source": "[{citation}]({url})".format(**SOURCES[points[0]["source_key"]]),
                "Points": len(points),
                "Mean error": f"{curves.mean_error(points):.0%}",
                "Figures read off it": ", ".join(f"`{key}`" for key in curves.supplied_figures(sweep)) or "none",
            }
        )
    ax.figure.legend(*ax.get_legend_handles_labels(), loc="lower right")
    table(notes)
