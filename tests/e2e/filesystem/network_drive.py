"""A stand-in for a network drive: network_drive.py FOLDER MOUNTPOINT SWITCHES

Serves FOLDER through FUSE, with no change events for what happens behind it. Files in the folder
SWITCHES make it misbehave: `stalled` holds every request whose path contains that file's text,
`full` fails writes that would make a file longer than the number in it, and `short` ends reads early.
It unmounts when its standard input closes.
"""

import errno
import os
import subprocess
import sys
import threading
import time

from fusepy import FUSE, FuseOSError, Operations

folder, mountpoint, switches = sys.argv[1:]


def switch(name: str) -> str | None:
    try:
        with open(os.path.join(switches, name), encoding="utf-8") as file:
            return file.read()
    except FileNotFoundError:
        return None


class Drive(Operations):
    use_ns = True
    getxattr = listxattr = None
    chmod, chown, mkdir, rmdir, unlink = map(staticmethod, (os.chmod, os.chown, os.mkdir, os.rmdir, os.unlink))

    def __call__(self, operation: str, path: str, *arguments: object) -> object:
        # A process that waits here cannot be killed, so a failed test would never end.
        give_up = time.monotonic() + 90
        while (part := switch("stalled")) is not None and part in path and time.monotonic() < give_up:
            time.sleep(0.05)
        return super().__call__(operation, folder + path, *arguments)

    def getattr(self, path: str, handle: int | None = None) -> dict[str, int]:
        stat = os.lstat(path)
        times = {f"st_{time}": getattr(stat, f"st_{time}_ns") for time in ("atime", "mtime", "ctime")}
        return times | {key: getattr(stat, key) for key in ("st_mode", "st_nlink", "st_size", "st_uid", "st_gid", "st_ino")}

    def readdir(self, path: str, handle: int) -> list[str]:
        return [".", "..", *os.listdir(path)]

    def open(self, path: str, flags: int) -> int:
        return os.open(path, flags & os.O_ACCMODE)

    def create(self, path: str, mode: int) -> int:
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)

    def read(self, path: str, size: int, offset: int, handle: int) -> bytes:
        return b"" if switch("short") is not None else os.pread(handle, size, offset)

    def write(self, path: str, data: bytes, offset: int, handle: int) -> int:
        if (room := switch("full")) is not None and offset + len(data) > int(room):
            raise FuseOSError(errno.ENOSPC)
        return os.pwrite(handle, data, offset)

    def truncate(self, path: str, length: int, handle: int | None = None) -> None:
        os.truncate(path, length)

    def rename(self, path: str, new: str) -> None:
        os.rename(path, folder + new)

    def release(self, path: str, handle: int) -> None:
        os.close(handle)


def unmount_at_end_of_input() -> None:
    sys.stdin.read()
    subprocess.run(["fusermount", "-uz", mountpoint], check=False)
    os._exit(0)


threading.Thread(target=unmount_at_end_of_input, daemon=True).start()
FUSE(Drive(), mountpoint, foreground=True, use_ino=True, direct_io=True, hard_remove=True, attr_timeout=0, entry_timeout=0)
