"""Writing spectra as Gaia's bulk ``RvsMeanSpectrum`` files."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from halotrace.arrays import Floats
from halotrace.tables.files import PathLike, writing

_COLUMNS = {
    "source_id": "int64",
    "solution_id": "int64",
    "ra": "float64",
    "dec": "float64",
    "flux": "string, subtype: 'float32[null]'",
    "flux_error": "string, subtype: 'float32[null]'",
    "combined_transits": "int32",
    "combined_ccds": "int32",
    "deblended_ccds": "int32",
}
_HEADER = "\n".join(
    [
        "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:",
        *(f"# - {{name: {name}, datatype: {kind}}}" for name, kind in _COLUMNS.items()),
        "# meta: {origin: MOCK spectra from halotrace}",
        ",".join(_COLUMNS) + "\n",
    ]
)


def write_bulk(batches: Iterable[tuple[pd.DataFrame, Floats, Floats]], path: PathLike) -> None:
    """Each batch is stars (``source_id``, ``ra``, ``dec``), their flux and its error."""
    with writing(path) as scratch, igzip.IGzipFile(scratch, "wb", 1, mtime=0) as file:
        file.write(_HEADER.encode())
        for stars, flux, error in batches:
            cells = (stars["source_id"], stars["ra"], stars["dec"], _cells(flux), _cells(error))
            for source_id, ra, dec, fluxes, errors in zip(*cells, strict=True):
                row = f'{source_id},1,{ra},{dec},"[{fluxes}]","[{errors}]",12,36,null\n'
                file.write(row.encode())


def _cells(values: Floats) -> list[str]:
    offsets = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
    numbers = pa.array(values.ravel(), from_pandas=True).cast(pa.string()).fill_null("NaN")
    return list(pc.binary_join(pa.ListArray.from_arrays(offsets, numbers), ",").to_pylist())
