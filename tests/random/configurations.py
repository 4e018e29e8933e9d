"""The ways of compiling a program. Compiling is what a long run spends its time on, so programs take turns."""

import platform
from dataclasses import dataclass, field

from scope import Dice

# Hints steer fusion and scheduling, so large ones bring the plans for large sizes to small data.
HINTS = (1, 3, 16, 64, 300, 1024, 5000, 100_000, 4_000_000)
OLDER_CPUS = {"x86_64": ("x86-64", "x86-64", "x86-64-v3")}.get(platform.machine(), ())

CONFIGURATION_NAMES = ("reference", "-O0", "-O1", "-O2", "fixed sizes", "symbolic sizes", "hints")


@dataclass(frozen=True)
class Configuration:
    is_reference: bool = False
    level: int = 2
    cpu: str = "native"
    fixed: dict = field(default_factory=dict)
    hints: dict = field(default_factory=dict)

    def flags(self):
        if self.is_reference:
            return "--device reference"
        words = [f"-O{self.level}", f"--cpu {self.cpu}"]
        words += [f"--dim {name}={value}" for name, value in self.fixed.items()]
        return " ".join(words + [f"--hint {name}={value}" for name, value in self.hints.items()])

    def names(self, dimensions):
        if self.is_reference:
            return {"reference"}
        held = {"fixed sizes": self.fixed, "symbolic sizes": len(self.fixed) < len(dimensions), "hints": self.hints}
        return {f"-O{self.level}", *(name for name, holds in held.items() if holds)}


def _compiled(dice, level, dimensions):
    share_fixed = dice.choice((0, 0, 0.5, 1))
    fixed = {name: value for name, value in dimensions.items() if dice.chance(share_fixed)}
    hints = {
        name: dice.choice((*HINTS, max(value, 1), max(value, 1)))
        for name, value in dimensions.items()
        if name not in fixed and dice.chance(0.8)
    }
    cpu = dice.choice(OLDER_CPUS) if OLDER_CPUS and dice.chance(0.2) else "native"
    return Configuration(level=level, cpu=cpu, fixed=fixed, hints=hints)


def configurations_for(seed, dimensions):
    """The interpreter and -O2 for every program, and a lower level for some."""
    dice = Dice(f"configurations {seed}")
    levels = dice.pick({(2,): 6, (0, 2): 3, (1, 2): 1})
    return [Configuration(is_reference=True), *(_compiled(dice, level, dimensions) for level in levels)]
