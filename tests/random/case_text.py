"""A program and what it must give, in the format of tests/cases/."""

import numpy as np
import syntax as s
from elements import DTYPES, FLOATS
from values import UNKNOWN

LEAST_TOLERANCE = 2e-5  # the default of the cases' `check`


def _array_text(element, array):
    """Spelled as the shortest run of elements that repeats."""
    flat = np.asarray(array).ravel()
    periods = (
        period for period in range(1, min(flat.size, 100)) if (np.resize(flat[:period], flat.size) == flat).all()
    )
    run = flat[: next(periods, flat.size)]
    dtype = "float32" if element == "bf16" else DTYPES[element].name.replace("bool", "bool_")
    text = f"np.array({run.tolist()}, np.{dtype})"
    return text if np.shape(array) == run.shape else f"np.resize({text}, {np.shape(array)})"


def _tolerance(output, wanted):
    data, error = np.broadcast_arrays(*wanted)
    is_bounded = (error != UNKNOWN) & (error > 0)
    if output.type not in FLOATS or not is_bounded.any():
        return 0
    return np.max(error[is_bounded] / (np.abs(data[is_bounded]) + np.abs(data[np.isfinite(data)]).mean()))


def _script(program, source, outcome):
    for name, contents in source.files.items():
        if isinstance(contents, str):
            yield f"(folder / {name!r}).write_text({contents!r})"
        else:
            yield f"np.save(folder / {name!r}, np.array({contents.tolist()}, np.{contents.dtype.type.__name__}))"
    yield "inputs = {}"
    for parameter in source.parameters:
        if isinstance(parameter, s.Name):
            yield f"inputs[{parameter.name!r}] = {program.dimensions[parameter.name]}"
        elif parameter.name in outcome.inputs:
            yield f"inputs[{parameter.name!r}] = {_array_text(parameter.type, outcome.inputs[parameter.name])}"
    if outcome.left_tensor:
        yield f"fails(inputs, {outcome.left_tensor!r}, 'out of range', outputs={[o.name for o in program.outputs]})"
        return
    for output in program.outputs:
        wanted = outcome.outputs[output.name]
        tolerance = max(2 * _tolerance(output, wanted), LEAST_TOLERANCE)
        results = f"dict({output.name}={_array_text(output.type, wanted.data)})"
        yield f"check(inputs, {results}, tol={tolerance:.1g}, graph='main')"


def case_text(program, source, outcome, comment):
    lines = [*(f"// {line}" for line in comment.splitlines()), source.text.rstrip()]
    return "\n".join(lines + [f"//> {line}" for line in _script(program, source, outcome)])
