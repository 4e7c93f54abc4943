"""Opening inputs, and writing outputs whole or not at all."""

import csv
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from halotrace.errors import DataError, HalotraceError
from halotrace.tables.formats import PathLike, suffix_of

# What the libraries raise on a damaged file.
_DAMAGE: tuple[Any, ...] = (
    OSError, EOFError, ValueError, TypeError, LookupError, OverflowError, RuntimeError, UserWarning,
    csv.Error, zipfile.BadZipFile, zlib.error, isal_zlib.error,
)  # fmt: skip


@dataclass(frozen=True)
class Source:
    """A file on disk or, given its ``content``, a member of an archive."""

    name: str
    content: bytes | None = None

    @property
    def is_gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def open(self) -> IO[bytes]:
        """The uncompressed bytes."""
        if self.is_gzipped:
            packed = self.name if self.content is None else io.BytesIO(self.content)
            return cast(IO[bytes], igzip.open(packed, "rb"))
        return Path(self.name).open("rb") if self.content is None else io.BytesIO(self.content)


@contextmanager
def open_fits(source: Source) -> Iterator[Any]:
    """Its HDUs. Of astropy's many warnings, only that of a truncated file is a fault."""
    from astropy.io import fits

    with warnings.catch_warnings(action="ignore"):
        warnings.filterwarnings("error", "File may have been truncated")
        file: str | IO[bytes] = source.name
        if source.is_gzipped or source.content is not None:
            # Unpacked here, since astropy ends a truncated stream without a word.
            with source.open() as stream:
                file = io.BytesIO(stream.read())
        try:
            with fits.open(file, character_as_bytes=True) as hdus:
                yield hdus
        # The second is astropy's answer to a column that has lost its TFORM.
        except (fits.VerifyError, UnboundLocalError) as error:
            raise OSError(str(error)) from error


@contextmanager
def reading(name: PathLike) -> Iterator[None]:
    """Turn whatever goes wrong while reading a file into an error that names it."""
    try:
        yield
    except HalotraceError as error:
        if str(error).startswith(str(name)):
            raise
        raise type(error)(f"{name}: {error}") from None
    except FileNotFoundError:
        raise DataError(f"{name}: there is no such file. Check the path.") from None
    except UnicodeDecodeError:
        raise DataError(f"{name}: this is not UTF-8 text. Save it again as UTF-8.") from None
    except _DAMAGE as error:
        raise DataError(
            f"{name}: the file is truncated, damaged or not in the format that its name says "
            f"({str(error)[:200]}). Download or export it again."
        ) from error


@contextmanager
def writing(path: PathLike) -> Iterator[Path]:
    """A scratch path that takes the place of ``path`` once the block has succeeded."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    scratch = final.with_name(f".partial.{final.name}")
    try:
        yield scratch
        scratch.replace(final)
    finally:
        scratch.unlink(missing_ok=True)
