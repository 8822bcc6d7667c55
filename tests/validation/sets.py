"""The measured launches that the project keeps, in one form."""

from dataclasses import dataclass, field
from pathlib import Path

from .batch import BLIND, DEVELOPMENT, Row, read_archive, read_cases, read_rows, read_sources

CARDS = {"h100": "h100-sxm", "h200": "h200"}
REFERENCE = DEVELOPMENT / "reference"


@dataclass
class Case:
    id: str
    family: str
    kernel: str | None
    file_name: str
    source: bytes = field(repr=False)
    defines: Row
    launch: Row
    space: str | None = None  # cases of one space do the same work, so they can be ranked
    seconds: dict[str, float] = field(default_factory=dict)  # by card
    counters: Row = field(default_factory=dict)  # of the H100, after a cache flush

    @property
    def build(self) -> str:
        """Equal for the cases of one set that share their compiled code."""
        return f"{self.file_name} {self.kernel} {self.defines}"


def _measured(folder: Path, name: str) -> list[Row]:
    path = folder / f"measured/{name}.jsonl"
    return read_rows(path) if path.exists() else []


def folder_cases(folder: Path) -> list[Case]:
    sources, cases = read_sources(folder), {}
    for row in read_cases(folder):
        launch = {key: row[key] for key in ("grid", "block", "args", "dynamic_shared")}
        code = row["kernel"], Path(row["source"]).name, sources[row["source"]], row["defines"]
        cases[row["id"]] = Case(row["id"], row["family"], *code, launch, row.get("space"))
    for short, card in CARDS.items():
        for row in _measured(folder, f"{short}-times"):
            cases[row["id"]].seconds[card] = row["seconds"]
    for row in _measured(folder, "h100-counters"):
        cases[row["id"]].counters = row
    return list(cases.values())


def triton_cases() -> list[Case]:
    """The tuning space of a Triton matrix product, on three problems."""
    sources, cases = read_archive(REFERENCE / "triton_matmul-ptx.tar.xz"), dict[str, Case]()
    for short, card in CARDS.items():
        for row in _measured(REFERENCE, f"{short}-triton"):
            (m, n, k), config = row["problem"], row["config"]
            problem, name = f"{m}x{n}x{k}", "-".join(map(str, config.values()))
            launch = {
                "grid": (n // config["BN"], m // config["BM"]),
                "block": 32 * config["num_warps"],
                "args": [f"f16[{m * k}]", f"f16[{k * n}]", f"f16[{m * n}]", m, n, k, "null", "null"],
                "dynamic_shared": row["shared"],
            }
            case = Case(f"{problem}/{name}", problem, None, f"{name}.ptx", sources[f"{name}.ptx"], {}, launch, problem)
            cases.setdefault(case.id, case).seconds[card] = row["seconds"]
    return list(cases.values())


def folder_of(name: str) -> Path:
    return BLIND / name if (BLIND / name).is_dir() else DEVELOPMENT / name


def _measured_sets(role: Path) -> list[str]:
    """A folder that has not been measured is no set yet, so nobody sees its predictions by accident."""
    return sorted(path.parents[1].name for path in role.glob("*/measured/h100-times.jsonl"))


def development_sets() -> list[str]:
    return [*_measured_sets(DEVELOPMENT), "triton"]


def blind_sets() -> list[str]:
    return _measured_sets(BLIND)


def set_names() -> list[str]:
    return development_sets() + blind_sets()


def cases_of(name: str) -> list[Case]:
    return triton_cases() if name == "triton" else folder_cases(folder_of(name))
