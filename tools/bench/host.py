"""Describes the machine and the software that a race runs on."""

import datetime
import importlib.metadata
import json
import platform
import subprocess

from frameworks import CPUS
from record import Ceilings, Record

PACKAGES = dict(torch="torch", xla="jax", ort="onnxruntime", halide="halide", iree="iree-base-compiler")


def output_of(*words: str) -> str:
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def new_record(dcg: str, flags: str, entrants: list[str], roofline: str | None) -> Record:
    (cpu,) = json.loads(output_of(dcg, "devices", "--device", "cpu", "--json"))
    versions = {"dcg": output_of(dcg, "--version").split()[1]}
    versions |= {package: importlib.metadata.version(package) for who, package in PACKAGES.items() if who in entrants}
    return Record(
        date=datetime.date.today().isoformat(),
        host=f"{len(CPUS)} cores of {cpu['device_name']} ({cpu['gpu_family']}), {platform.system()}",
        versions=versions,
        flags=flags,
        ceilings=Ceilings(**json.loads(output_of(roofline))) if roofline else None,
    )
