"""Outputs appear whole or not at all, and inputs are never changed."""

import io
import os
import resource
import stat
from pathlib import Path

import numpy as np
import pytest

RUN = "dcg run scale.dcg --in x=x.npy --in gain=gain.npy"
SCALED = [[0, 10, 200], [3, 40, 500]]


@pytest.mark.parametrize(
    "path, cause",
    [("absent/out", "No such file"), (".", "Is a directory"), ("x.npy/out", "Not a directory"), ("/dev/full", "space")],
)
def test_one_unwritable_output_stops_them_all(shell, path, cause):
    Path("y.npy").write_text("from before")
    shell.fails(f"{RUN} --out y=y.npy --out total={path}", f"cannot write '{path}'", cause)
    shell.fails(f"dcg compile scale.dcg --cpu native -o {path}", f"cannot write '{path}'", cause)


def test_a_write_that_fails_midway_leaves_nothing(shell):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    Path("two.dcg").write_text("graph two() -> (small: f32, large: f32[100000]) { small = 1.0; large = 2.0 }")
    Path("small.npy").write_text("from before")
    command = "dcg run two.dcg --out small=small.npy --out large=large.npy"
    shell.fails(command, "'large.npy'", "too large", preexec_fn=limit_file_size)


def test_a_failed_compilation_or_run_keeps_the_old_output(shell):
    Path("out").write_text("from before")
    Path("bad.dcg").write_text("graph bad(x: f32[N]) -> (y: f32[N]) {\n    y = x * scael\n}\n")
    shell.fails("dcg compile bad.dcg -o out", "bad.dcg:2:13: error:", "y = x * scael", "^")
    Path("pick.dcg").write_text("graph pick(x: f32[N], at: i32) -> (y: f32) { y = x[at] }")
    shell.fails("dcg run pick.dcg --in x=gain.npy --in at=3 --out y=out", "pick.dcg:1:", "out of range")


@pytest.mark.parametrize("path", ["x.npy", "./x.npy", "link.npy", "scale.dcg"])
def test_an_output_may_not_be_an_input(shell, path):
    os.symlink("x.npy", "link.npy")
    shell.fails(f"{RUN} --out y={path}", "never changed")


def test_a_module_may_not_replace_its_source(shell):
    shell.fails("dcg compile scale.dcg -o scale.dcg", "never changed")


@pytest.mark.parametrize("path", ["parts/weights.inc", "gain.npy"])
@pytest.mark.parametrize(
    "command",
    [
        "dcg run outer.dcg --out y=",
        "dcg run outer.dcg --device reference --out y=",
        "dcg compile outer.dcg --cpu native -o ",
        "dcg report outer.dcg -o ",
    ],
)
def test_an_output_may_not_be_a_file_that_the_source_reads(shell, command, path):
    Path("parts").mkdir()
    Path("parts/weights.inc").write_text('const W = load("../gain.npy")')
    Path("outer.dcg").write_text('import "parts/weights.inc" graph outer() -> (y: f32[3]) { y = W * 2 }')
    shell.fails(command + path, "never changed")


def test_two_outputs_may_not_share_a_file(shell):
    shell.misused(f"{RUN} --out y=out.npy --out total=./out.npy", "two outputs")


@pytest.mark.parametrize("verb", ["run", "bench"])
def test_an_inout_is_saved_after_one_run_and_its_file_is_kept(shell, verb):
    Path("step.dcg").write_text("graph step(inout w: f32[N]) { w = w + 1.0 }")
    shell.succeeds(f"dcg {verb} step.dcg --in w=gain.npy --out w=next.npy")
    assert np.load("next.npy").tolist() == [2, 11, 101]
    assert np.load("gain.npy").tolist() == [1, 10, 100]


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_an_array_on_standard_output_has_it_to_itself(shell, path):
    done = shell.run(f"{RUN} --out y={path}", encoding=None)
    stream = io.BytesIO(done.stdout)
    assert np.load(stream).tolist() == SCALED
    assert (stream.read(), done.stderr) == (b"", b"total: f32 = 111\n")


def test_redirected_standard_output_is_added_to_and_not_replaced(shell):
    Path("log").write_text("first\n")
    with open("log", "a") as log:
        shell.succeeds("dcg compile scale.dcg --emit ir -o /dev/stdout", stdout=log)
    assert Path("log").read_text() == "first\n" + shell.succeeds("dcg compile scale.dcg --emit ir")


def test_a_named_pipe_stays_one(shell):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        shell.succeeds(f"{RUN} --out y=pipe")
        assert np.load(io.BytesIO(pipe.read())).tolist() == SCALED
    assert Path("pipe").is_fifo()


def test_replacing_a_file_keeps_its_links_and_permissions(shell):
    Path("real.npy").touch(0o600)
    os.symlink("real.npy", "link.npy")
    shell.succeeds(f"{RUN} --out y=link.npy --out total=new.npy", umask=0o027)
    assert Path("link.npy").is_symlink() and np.load("real.npy").tolist() == SCALED
    assert [stat.S_IMODE(os.stat(name).st_mode) for name in ("real.npy", "new.npy")] == [0o600, 0o640]


def test_a_full_standard_output_is_an_error(shell):
    with open("/dev/full", "w") as full:
        shell.fails(RUN, "standard output", stdout=full)
