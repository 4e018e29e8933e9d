"""Counts in how many programs each construct, program shape, configuration and optimisation occurred."""

from collections import Counter

import syntax as s
from configurations import CONFIGURATION_NAMES
from elements import FLOATS, TYPES
from floats import EXACT_FUNCTIONS, MATH_FUNCTIONS
from operations import INTEGER_OPERATIONS, TESTS
from programs import PATTERN_NAMES, TILED_PATTERN_NAMES
from reads import EDGES
from reductions import FUNCTIONS
from source import SPELLINGS

FLOAT_OPERATIONS = ("negate", *"+-*/%", "min", "max", "clamp", "abs", "sqrt", "fma", *EXACT_FUNCTIONS, *MATH_FUNCTIONS)
CONSTRUCTS = (
    *("?:", "conversion", "bitcast", "reshape", "broadcasting", "sub-tensor", "gather", "guarded read"),
    *("nested reducer", "reducer of several indices", "range with a start", "triangular range", "range from data"),
    *("scan", "scan of several states", "update =", "update +=", "update min=", "update max=", "where"),
    *("repeat", "until", "nested repeat", "repeat in a fn", "until in a fn", "fn", "fn of a tensor"),
    *("kernel", "graph", "extern kernel", "several results", "...", "dim argument", "inout argument", "inout"),
    *("const", "const list", "const load", "require"),
    *SPELLINGS,
)
ROWS = {
    "types": TYPES,
    "integer and bool operations": (*INTEGER_OPERATIONS, "clamp", "&&", "||"),
    "float operations": FLOAT_OPERATIONS,
    "comparisons": tuple(TESTS),
    "reducers": (*FUNCTIONS, "argmin", "argmax"),
    "edge modes": EDGES,
    "constructs": CONSTRUCTS,
    "program shapes": PATTERN_NAMES,
    "tiled shapes": TILED_PATTERN_NAMES,
    "sizes": ("0", "1", "2 to 6", "7 to 65", "66 to 999", "1,000 or more"),
    "configurations": CONFIGURATION_NAMES,
}
TILED_GROUPS = {"tiled shapes", "edge modes", "sizes", "configurations"}
NOT_ON_EVERY_GPU = {("configurations", "reference"), ("types", "f64")}
COLUMNS, COLUMN_WIDTH = 3, 38


def _holds(tree, kind):
    return [item for item in s.walk(tree, (s.Function, s.Kernel, s.Tensor)) if isinstance(item, kind)]


def _conditions(item):
    """Whether the node is an instance of each construct that it might be."""
    match item:
        case s.Literal():
            return {"const": item.is_const}
        case s.Tensor():
            return {f"const {item.constant}": item.constant, "...": s.ELLIPSIS in item.shape}
        case s.Read():
            is_part = 0 < len(item.subscripts) < len(item.tensor.shape)
            return {"sub-tensor": is_part, "gather": _holds(item.subscripts, s.Read)}
        case s.Select():
            arms = _holds((item.if_true, item.if_false), s.Read)
            tested = _holds(item.condition, s.Expression)
            return {"?:": True, "guarded read": any(sub in tested for read in arms for sub in read.subscripts)}
        case s.Convert() | s.Bitcast() | s.Reshape() | s.Require():
            return {type(item).__name__.lower().replace("convert", "conversion"): True}
        case s.Reduce():
            return {"nested reducer": _holds(item.term, s.Reduce), "reducer of several indices": item.binders[1:]}
        case s.Binder():
            is_from_data = _holds((item.start, item.end), s.Read)
            is_triangular = any(len(name.name) == 1 for name in _holds((item.start, item.end), s.Name))
            return {
                "range with a start": item.start,
                "range from data": is_from_data,
                "triangular range": is_triangular,
            }
        case s.Scan():
            return {"scan": True, "scan of several states": item.states[1:]}
        case s.Update():
            return {f"update {item.op}": True, "where": item.where}
        case s.Assign():
            shapes = {s.shape_of(read) for read in _holds(item.value, s.Read)} - {()}
            return {"several results": item.targets[1:], "broadcasting": len(shapes) > 1}
        case s.Repeat() if _holds(item.body, s.Let):
            return {"repeat in a fn": True, "until in a fn": item.until}
        case s.Repeat():
            return {"repeat": True, "until": item.until, "nested repeat": _holds(item.body, s.Repeat)}
        case s.Function():
            return {"fn": True, "fn of a tensor": _holds(item.parameters, s.Tensor)}
        case s.Kernel():
            return {item.keyword: True, "inout argument": item.inouts, "dim argument": _holds(item.parameters, s.Name)}
    return {}


def _rows_of_node(item):
    if isinstance(item, s.Tensor):
        yield "types", item.type
    elif isinstance(item, s.Operation) and item.op in TESTS:
        yield "comparisons", item.op
    elif isinstance(item, s.Operation):
        yield "float operations" if item.type in FLOATS else "integer and bool operations", item.op
    elif isinstance(item, s.Reduce):
        yield "reducers", item.reducer
    elif isinstance(item, s.Read) and item.edge:
        yield "edge modes", item.edge
    yield from (("constructs", name) for name, holds in _conditions(item).items() if holds)


def rows_of(sample, source):
    """A set of (group, name)."""
    program, outcome = sample.program, sample.outcome
    rows = {row for item in s.walk(program.body, stop_at=()) for row in _rows_of_node(item)}
    rows |= {("constructs", name) for name in source.spellings}
    rows |= {("constructs", "inout") for output in program.outputs if output.name in outcome.inputs}
    rows |= {("tiled shapes" if name in TILED_PATTERN_NAMES else "program shapes", name) for name in sample.patterns}
    for size in {size for shape in outcome.shapes.values() for size in shape}:
        rows.add(("sizes", ROWS["sizes"][sum(size >= least for least in (1, 2, 7, 66, 1000))]))
    return rows


class Census:
    def __init__(self, kind):
        groups = TILED_GROUPS if kind.is_tiled else ROWS.keys() - {"tiled shapes"}
        self.counts = Counter({(group, name): 0 for group in ROWS if group in groups for name in ROWS[group]})
        self.required = set(self.counts) - (set() if kind.device == "cpu" else NOT_ON_EVERY_GPU)
        self.groups = [*(group for group in ROWS if group in groups), "optimisations"]

    def missing(self):
        """An optimisation may be missing, as each is for some sizes and devices only."""
        return [f"{group}: {name}" for group, name in sorted(self.required) if self.counts[group, name] == 0]

    def table(self):
        lines = []
        for group in self.groups:
            cells = [f"{count:7} {name}" for (owner, name), count in self.counts.items() if owner == group]
            lines.append(group)
            for first in range(0, len(cells), COLUMNS):
                lines.append("".join(cell.ljust(COLUMN_WIDTH) for cell in cells[first : first + COLUMNS]).rstrip())
        return "\n".join(lines)
