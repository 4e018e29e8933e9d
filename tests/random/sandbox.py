"""A process that calls the libraries, so that a crash or a hang is a finding and not the end of the run."""

import ctypes
import multiprocessing
import signal
import tempfile
import traceback
from pathlib import Path

import numpy as np
from library import Dcg

HANG_SECONDS = 60
M_PERTURB = -6  # has glibc fill what malloc gives, so that a read of an unwritten temporary shows


class Died(Exception):
    pass


def _serve(connection, build, folder):
    np.seterr(all="ignore")
    ctypes.CDLL(None).mallopt(M_PERTURB, 0x80)
    dcg = Dcg(build)
    while True:
        task, arguments = connection.recv()
        try:
            connection.send((task(dcg, Path(folder), *arguments), None))
        except Exception:
            connection.send((None, traceback.format_exc()))


class Sandbox:
    def __init__(self, build):
        self._build, self._folder, self._process = build, tempfile.TemporaryDirectory(), None

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._build, self._folder.name), daemon=True)
        self._process.start()
        theirs.close()

    def _stop(self):
        """Gives what ended the process."""
        self._process.kill()
        self._process.join()
        status, self._process = self._process.exitcode, None
        return signal.Signals(-status).name if status < 0 else f"exit status {status}"

    def call(self, task, *arguments):
        """Runs task(dcg, folder, *arguments)."""
        if self._process is None:
            self._start()
        self._connection.send((task, arguments))
        if not self._connection.poll(HANG_SECONDS):
            self._stop()
            raise Died("hang")
        try:
            result, fault = self._connection.recv()
        except EOFError:
            self._process.join()
            raise Died(self._stop()) from None
        if fault:
            raise RuntimeError(f"the generator itself failed:\n{fault}")
        return result

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self._process:
            self._stop()
        self._folder.cleanup()
