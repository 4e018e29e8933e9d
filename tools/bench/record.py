"""What a race measured, as its JSON file holds it, and the figures that follow from that."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

DCG = ("dcg", "symbolic")
PEERS = ("torch", "inductor", "xla", "ort")
OTHERS = ("halide", "iree")  # shown, but not counted in a ratio
TITLES = dict(
    dcg="dcg",
    symbolic="dcg with `--symbolic`",
    torch="PyTorch",
    inductor="Inductor",
    xla="XLA",
    ort="ONNX Runtime",
    halide="Halide",
    iree="IREE",
)


@dataclass
class Ceilings:
    read_gb_per_s: float
    copy_gb_per_s: float
    gflop_per_s: float


@dataclass
class Row:
    name: str
    set_name: str
    flops: float
    unable: list[str]
    bytes_read: int = 0
    bytes_written: int = 0
    rounds_ms: dict[str, list[float]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def ms(self, who: str) -> float | None:
        return None if who in self.faults else min(self.rounds_ms.get(who, ()), default=None)

    def ratio(self) -> float | None:
        """There is none if a peer is missing, because that would flatter dcg."""
        times = [self.ms(peer) for peer in PEERS if peer not in self.unable]
        return quotient(min(filter(None, times)), self.ms("dcg")) if all(times) else None

    def symbolic_over_fixed(self) -> float | None:
        return quotient(self.ms("symbolic"), self.ms("dcg"))

    def floor_ms(self, ceilings: Ceilings) -> float:
        reading = self.bytes_read / ceilings.read_gb_per_s
        copying = (self.bytes_read + self.bytes_written) / ceilings.copy_gb_per_s
        return max(reading, copying, self.flops / ceilings.gflop_per_s) / 1e6


@dataclass
class Record:
    date: str
    host: str
    versions: dict[str, str]
    flags: str
    ceilings: Ceilings | None
    rows: list[Row] = field(default_factory=list)

    def sets(self) -> dict[str, list[Row]]:
        names = dict.fromkeys(row.set_name for row in self.rows)
        return {name: [row for row in self.rows if row.set_name == name] for name in names}

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load_record(path: Path) -> Record:
    fields = json.loads(path.read_text())
    fields["ceilings"] = fields["ceilings"] and Ceilings(**fields["ceilings"])
    fields["rows"] = [Row(**row) for row in fields["rows"]]
    return Record(**fields)


def quotient(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None


def geometric_mean(figures: Iterable[float | None]) -> float | None:
    """Of all of them, or of none."""
    every = list(figures)
    return statistics.geometric_mean(filter(None, every)) if all(every) else None
