"""Turns a workload into something that a framework can run again and again. Each imports only what it needs."""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from workload import Array, Workload, listed

Step = Callable[[], list[Array]]  # runs the workload once, and waits for its results

CPUS = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))
IREE_FLAGS = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"]


def torch_model(workload: Workload, arrays: list[Array]) -> tuple[Any, tuple[Array, ...]]:
    import torch

    torch.set_grad_enabled(False)
    model = type("Model", (torch.nn.Module,), {"forward": lambda _, *a: workload.torch(torch, *a)})().eval()
    return model, tuple(torch.tensor(array) for array in arrays)


def prepare_torch(workload: Workload, arrays: list[Array]) -> Step:
    model, tensors = torch_model(workload, arrays)
    return lambda: listed(model.forward(*tensors))


def prepare_inductor(workload: Workload, arrays: list[Array]) -> Step:
    import torch
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    if not pick_vec_isa():
        raise RuntimeError("Inductor found no vector instructions and would run scalar code")
    torch.compiler.reset()  # or it takes each workload for a recompilation, and after eight falls back to eager
    model, tensors = torch_model(workload, arrays)
    compiled = torch.compile(model.forward, dynamic=False)
    return lambda: listed(compiled(*tensors))


def prepare_ort(workload: Workload, arrays: list[Array]) -> Step:
    import onnxruntime
    import torch

    model = torch.onnx.export(*torch_model(workload, arrays), dynamo=True, verbose=False, opset_version=20)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = len(CPUS)
    session = onnxruntime.InferenceSession(model.model_proto.SerializeToString(), settings, ["CPUExecutionProvider"])
    feed = {parameter.name: array for parameter, array in zip(session.get_inputs(), arrays, strict=True)}
    return lambda: session.run(None, feed)


def prepare_xla(workload: Workload, arrays: list[Array]) -> Step:
    import jax

    held = [jax.numpy.array(array) for array in arrays]
    compiled = jax.jit(partial(workload.jax, jax), donate_argnums=range(workload.in_place))

    def step() -> list[Array]:
        results = listed(jax.block_until_ready(compiled(*held)))
        held[: workload.in_place] = results[: workload.in_place]
        return results

    return step


@cache
def iree_config() -> Any:
    import iree.runtime

    iree.runtime.flags.parse_flags(f"--task_topology_cpu_ids={','.join(map(str, CPUS))}")
    return iree.runtime.Config("local-task")


def compile_with_iree(stablehlo: str, *flags: str) -> Any:
    import iree.compiler

    try:
        return iree.compiler.compile_str(
            stablehlo, target_backends=["llvm-cpu"], input_type="stablehlo", extra_args=[*IREE_FLAGS, *flags]
        )
    except iree.compiler.CompilerToolError as error:
        diagnostics = [line.partition("error: ")[2] for line in str(error).splitlines() if "error: " in line]
        raise RuntimeError(diagnostics[0] if diagnostics else "its compiler crashed") from error


def prepare_iree(workload: Workload, arrays: list[Array]) -> Step:
    import iree.runtime
    import jax

    stablehlo = jax.jit(partial(workload.jax, jax)).lower(*arrays).as_text()
    try:
        code = compile_with_iree(stablehlo, "--iree-opt-data-tiling")
    except RuntimeError:  # data tiling is for fast products, but some programs compile only without it
        code = compile_with_iree(stablehlo)
    config = iree_config()
    main = iree.runtime.load_vm_module(iree.runtime.VmModule.copy_buffer(config.vm_instance, code), config).main
    held = [iree.runtime.asdevicearray(config.device, array) for array in arrays]
    return lambda: listed(main(*held))


PREPARERS = dict(torch=prepare_torch, inductor=prepare_inductor, xla=prepare_xla, ort=prepare_ort, iree=prepare_iree)
