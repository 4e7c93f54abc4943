"""Members of known clusters and streams, and the boxes that stand in for a list of them."""

import zipfile
from pathlib import PurePath

import pandas as pd

from halotrace.cleaning.names import require_name
from halotrace.errors import DataError
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.table import id_column, open_table, with_ids


def read_clusters(path: PathLike, *, min_membership: float) -> pd.DataFrame:
    """``source_id`` and ``cluster``, likeliest members first.

    The file is a table with both columns, or Vasiliev & Baumgardt's zip of one for each cluster.
    """
    with reading(path):
        if Source(str(path)).suffix != ".zip":
            return _read_members(Source(str(path)), "cluster", min_membership)
        with zipfile.ZipFile(path) as archive:
            files = [PurePath(name) for name in archive.namelist()]
            tables = [
                _read_members(Source(file.name, archive.read(str(file))), None, min_membership)
                for file in files
                if file.match("catalogues/[!.]*.txt")
            ]
        if not tables:
            raise DataError("it has no catalogues/*.txt. Use Vasiliev & Baumgardt's clusters.zip.")
    return pd.concat(tables).sort_values("memberprob", ascending=False, kind="stable")


def read_streams(path: PathLike, kind: str | None = None) -> pd.DataFrame:
    """``source_id`` and ``stream``. ``kind`` is that of the ids, as in ``gaia.ids``."""
    with reading(path):
        return _read_members(Source(str(path)), "stream", 0, kind)


def read_boxes(path: PathLike) -> pd.DataFrame:
    """Rows of ``stream``, ``quantity``, ``low`` and ``high``."""
    with reading(path):
        texts = {name: name for name in ("stream", "quantity")}
        return open_table(Source(str(path))).read({"low": "low", "high": "high"}, None, texts)


def _read_members(
    source: Source, column: str | None, least: float, kind: str | None = None
) -> pd.DataFrame:
    table = open_table(source)
    graded = {"memberprob": "memberprob"} if not column or table.find("memberprob") else {}
    texts = {column: require_name(table.names, column, "substructure")} if column else {}
    stars = with_ids(table.read(graded, id_column(table, kind), texts))
    stars = stars[stars["memberprob"] >= least] if graded else stars
    return stars.dropna() if column else stars.assign(cluster=PurePath(source.name).stem)
