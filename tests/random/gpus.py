"""How the language differs on a GPU: what a back end may refuse, and how much further its floats may stray."""

import floats
import numpy as np
import syntax as s
from values import Value

SIMULATED = ("cuda", "metal")
GPUS = (*SIMULATED, "vulkan")
FUNCTION_ERROR = 1e-5  # of an f32 function: relative, or absolute for trigonometry on [-pi, pi]
TRIGONOMETRY = ("sin", "cos", "tan")
SMALLEST_NORMAL = float(np.finfo(np.float32).smallest_normal)


def may_refuse(device, program):
    """Metal has no f64, and Vulkan no f64 math functions."""
    nodes = s.walk((program.body, program.outputs), stop_at=())
    wide = (item for item in nodes if isinstance(item, s.Expression | s.Tensor) and item.type == "f64")
    if device == "vulkan":
        return any(isinstance(item, s.Operation) and item.op in (*floats.MATH_FUNCTIONS, "fma") for item in wide)
    return device == "metal" and any(wide)


def flushable(element, value):
    """An operand or a result of arithmetic, which may count as 0 wherever it may be a subnormal f32."""
    if element != "f32":
        return value
    magnitude = np.abs(value.data)
    is_tiny = (magnitude - value.error < SMALLEST_NORMAL) & (magnitude + value.error > 0)
    if not is_tiny.any():
        return value
    return Value(value.data, np.where(is_tiny, np.maximum(value.error, magnitude), value.error))


def result_of(op, element, operands, result):
    """Takes the result with a CPU's bound."""
    if element == "f32" and op in floats.MATH_FUNCTIONS:
        scale = np.abs(result.data) + result.error
        if op in TRIGONOMETRY:
            scale = np.where(np.abs(operands[0].data) - operands[0].error <= np.pi, np.maximum(scale, 1), scale)
        allowed_already = floats.PROMISED_ULPS * floats.last_place(element, scale)
        extra = np.where(result.error == 0, 0, np.maximum(FUNCTION_ERROR * scale - allowed_already, 0))
        result = floats.settled(element, result.data, result.error + extra)
    return flushable(element, result)
