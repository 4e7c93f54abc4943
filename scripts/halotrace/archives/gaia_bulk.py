"""Gaia's bulk files of spectra, whose names say which part of the sky they hold."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

from halotrace.errors import ArchiveError

SKY_PIXELS = 12 * 4**8
IDS_PER_PIXEL = 2**43
LISTING = "_MD5SUM.txt"


def parse_listing(path: Path) -> dict[str, str]:
    """Each file's name and MD5. A name can hold nothing that would lead out of its folder."""
    entry = r"^([0-9a-fA-F]{32})\s+\*?(?:\./)?(\w[\w.-]*\.csv\.gz)\s*$"
    found = re.findall(entry, path.read_text(errors="replace"), re.MULTILINE)
    if not found:
        raise ArchiveError(
            f"{path} lists no .csv.gz file. Delete it, and check archives.spectra_url."
        )
    return dict(sorted((name, checksum) for checksum, name in found))


def pixels_of(file: str) -> tuple[int, int] | None:
    """The first and last level-8 HEALPix pixel of a bulk file."""
    found = re.search(r"_(\d{6})-(\d{6})\.csv(\.gz)?$", file)
    return (int(found[1]), int(found[2])) if found else None


def may_hold(file: str, pixels: Sequence[int]) -> bool:
    """Whether a file can hold a star in any of the sorted ``pixels``."""
    span = pixels_of(file)
    if span is None:
        return True
    first, last = span
    return bisect_left(pixels, first) < bisect_left(pixels, last + 1)


def split_sky(count: int) -> list[tuple[int, int]]:
    """The first and last pixel of each of ``count`` equal parts of the sky."""
    return [(SKY_PIXELS * n // count, SKY_PIXELS * (n + 1) // count - 1) for n in range(count)]
