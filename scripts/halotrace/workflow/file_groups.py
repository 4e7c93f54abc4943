"""Which files each job reads. A file keeps its part, so adding another never rereads it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count, takewhile
from math import ceil
from pathlib import Path, PurePath

FORMAT_VERSION = 1
_MAX_ARMS = 8


@dataclass(frozen=True)
class FileGroup:
    """The ``files`` of one store, which ``shards`` jobs label."""

    files: list[str]
    shards: int


class FileGroups:
    """The parts of a collection, by number. ``record`` remembers them from run to run."""

    def __init__(
        self, files: Sequence[str], record: Path, *, size: int, shards: int, arms: bool
    ) -> None:
        self._record = record
        self._settings = {"format": FORMAT_VERSION, "size": size, "shards": shards, "arms": arms}
        known = json.loads(record.read_text()) if record.exists() else {}
        same = all(known.get(key) == self._settings[key] for key in ("format", "size", "arms"))
        left = dict.fromkeys(files)

        def share(names: list[str]) -> int:
            return ceil(shards * len(names) / len(files))

        found = {}
        for number, part in known["parts"].items() if same else ():
            kept = [name for name in part["files"] if name in left]
            for name in kept:
                del left[name]
            if kept:
                unchanged = known["shards"] == shards
                found[int(number)] = FileGroup(kept, part["shards"] if unchanged else share(kept))
        free = (number for number in count() if number not in found)
        for names in _group(list(left), size, arms):
            found[next(free)] = FileGroup(names, share(names))
        self.by_number = dict(sorted(found.items()))

    def save(self) -> None:
        parts = {number: asdict(part) for number, part in self.by_number.items()}
        self._record.parent.mkdir(parents=True, exist_ok=True)
        scratch = self._record.with_suffix(".partial")
        scratch.write_text(json.dumps({**self._settings, "parts": parts}))
        scratch.replace(self._record)


def _group(files: list[str], size: int, arms: bool) -> Iterator[list[str]]:
    """With ``arms``, a part ends where two names differ earliest, which keeps a star's together."""
    files = sorted(files, key=lambda file: PurePath(file).name) if arms else files
    names = [PurePath(file).name for file in files] if arms else []
    start = 0
    while start < len(files):
        stop = start + size
        if arms and stop < len(files):
            stops = range(stop, min(stop + _MAX_ARMS, len(files) + 1))
            stop = min(stops, key=lambda at: _shared_start(names, at))
        yield files[start:stop]
        start = stop


def _shared_start(names: list[str], at: int) -> int:
    """How many first letters the names on either side of a break have in common."""
    letters = zip(names[at - 1], names[at] if at < len(names) else "", strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], letters))
