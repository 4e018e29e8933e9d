"""Arrays that touch an inaccessible page, so that an access past them kills the process."""

import ctypes
import mmap

import numpy as np

_libc = ctypes.CDLL(None, use_errno=True)
PROT_NONE = 0
FILLER = 0xA5


class GuardedArray:
    """A copy of `contents` between two guard pages. It touches the one at its end, or the one at its start."""

    def __init__(self, contents, touches_end, is_writable):
        room = -(-contents.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
        pages = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE), np.uint8)
        start = mmap.PAGESIZE + (room - contents.nbytes if touches_end else 0)
        end = start + contents.nbytes
        self.address = pages.ctypes.data + start
        self.array = pages[start:end].view(contents.dtype).reshape(contents.shape)
        self.array[...] = contents
        self._slack = pages[mmap.PAGESIZE : start] if touches_end else pages[end : mmap.PAGESIZE + room]
        self._slack[:] = FILLER
        self._protect(pages[: mmap.PAGESIZE], PROT_NONE)
        self._protect(pages[-mmap.PAGESIZE :], PROT_NONE)
        if room and not is_writable:
            self._protect(pages[mmap.PAGESIZE : -mmap.PAGESIZE], mmap.PROT_READ)

    @staticmethod
    def _protect(pages, access):
        if _libc.mprotect(ctypes.c_void_p(pages.ctypes.data), ctypes.c_size_t(pages.size), access):
            raise OSError(ctypes.get_errno(), "mprotect")

    def is_overrun(self):
        """Whether something wrote beside the array, on the side that no guard page touches."""
        return bool((self._slack != FILLER).any())
