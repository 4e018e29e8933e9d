"""The options that the tools pass to the compiler: its cache, its timeout and its platform."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

COMPILE = "dcg compile scale.dcg --cpu native -o"
UNCACHED = "--set compute.enable_kernel_caching=false"
LONG_AGO = 10**9


@pytest.fixture
def cache(shell, monkeypatch):
    monkeypatch.setenv("DCG_CACHE_DIR", "deep/cache")
    return Path("deep/cache")


def entries(cache):
    return {path: path.stat().st_ino for path in cache.glob("*/*")}


def module(shell, flags=""):
    shell.succeeds(f"{COMPILE} out.dcgx {flags}")
    return Path("out.dcgx").read_bytes()


def write_graphs(count):
    graphs = (f"graph g{n}(x: f32[N]) -> (y: f32[N]) {{ y = tanh(x) + {n}.5 }}\n" for n in range(count))
    Path("scale.dcg").write_text("".join(graphs))


@pytest.mark.parametrize("targets", ["cpu", "cpu,vulkan"])
def test_a_second_compilation_takes_the_first_ones_code(shell, cache, targets):
    fresh = module(shell, f"--target {targets} {UNCACHED}")
    assert not cache.exists()
    assert module(shell, f"--target {targets}") == fresh
    stored = entries(cache)
    for path in stored:
        os.utime(path, (LONG_AGO, LONG_AGO))
    assert module(shell, f"--target {targets}") == fresh
    assert stored and entries(cache) == stored
    assert all(path.stat().st_mtime > LONG_AGO for path in stored)


def test_an_edited_import_is_compiled_anew(shell, cache):
    Path("scale.dcg").write_text('import "by.dcg"\ngraph main(x: f32) -> (y: f32) { y = x * BY }')
    for factor in (2, 3, 2):
        Path("by.dcg").write_text(f"const BY = {factor}.0")
        assert f"{7 * factor}" in shell.succeeds("dcg run scale.dcg --in x=7")
    assert len(entries(cache)) == 2


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:]])
def test_a_damaged_entry_is_replaced(shell, cache, damage):
    fresh = module(shell)
    whole = {path: path.read_bytes() for path in entries(cache)}
    for path, contents in whole.items():
        path.write_bytes(damage(contents))
    assert module(shell) == fresh
    assert {path: path.read_bytes() for path in entries(cache)} == whole


def test_the_limit_takes_the_oldest_entries_and_no_other_file(shell, cache):
    cache.mkdir(0o700, parents=True)
    for digit in "0123456789abcdef":
        (cache / digit).mkdir()
        for name in (digit * 32, digit * 31 + "0.abandoned", "notes.txt"):
            (cache / digit / name).write_bytes(bytes(32768))
            os.utime(cache / digit / name, (LONG_AGO, LONG_AGO + ("." not in name)))
    before = entries(cache).keys()
    module(shell, "--set compute.kernel_cache_size=1MiB")
    after = entries(cache).keys()
    assert after - before
    assert before - after == {new.with_name(new.name[0] * 31 + "0.abandoned") for new in after - before}


def test_processes_share_it_and_may_be_killed(shell, cache):
    write_graphs(12)
    fresh = module(shell, UNCACHED)
    with subprocess.Popen([os.environ["DCG"], *COMPILE.split()[1:], "killed.dcgx"]) as process:
        while process.poll() is None and not any(cache.glob("*/*")):
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shell.succeeds, [f"{COMPILE} {n}.dcgx" for n in range(4)]))
    assert all(Path(f"{n}.dcgx").read_bytes() == fresh for n in range(4))


@pytest.mark.parametrize("mode", [0o770, 0o707])
def test_a_folder_that_others_can_write_is_not_trusted(shell, cache, mode):
    cache.mkdir(parents=True)
    cache.chmod(mode)
    done = shell.run(f"{COMPILE} out.dcgx")
    assert done.returncode == 0 and "other users can write" in done.stderr
    assert not entries(cache)


def test_a_folder_that_cannot_be_made_only_costs_time(shell, cache):
    Path("deep").write_text("a file")
    assert module(shell) == module(shell, UNCACHED)


@pytest.mark.parametrize(("variable", "below"), [("XDG_CACHE_HOME", "dcg"), ("HOME", ".cache/dcg")])
def test_it_lies_where_caches_do(shell, monkeypatch, variable, below):
    for name in ("DCG_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, os.path.abspath("home"))
    module(shell)
    assert entries(Path("home", below))


def test_the_timeout_reaches_the_compiler(shell):
    write_graphs(500)
    shell.fails(f"{COMPILE} out.dcgx {UNCACHED} --set compute.compilation_timeout_ms=1", "timed out after 1 ms")


@pytest.mark.parametrize(
    ("platform", "profile"),
    dict(generic="apple-m1", macos="apple-m1", ios="apple-a14", ipados="apple-a14", tvos="apple-a15").items(),
)
def test_a_platform_chooses_its_oldest_gpu(shell, platform, profile):
    shell.succeeds(f"dcg compile scale.dcg -o m.dcgx --target metal --set execution.platform_optimization={platform}")
    assert [each["name"] for each in json.loads(shell.succeeds("dcg inspect m.dcgx --json"))["variants"]] == [profile]


def test_a_watch_has_only_its_cpu(shell):
    flags = "--set execution.platform_optimization=watchos"
    shell.misused(f"dcg compile scale.dcg -o m.dcgx --target metal {flags}", "watchos has no Metal compute")
    shell.succeeds(f"{COMPILE} m.dcgx {flags}")
