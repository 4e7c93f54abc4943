"""The public archives on loopback: files with ranges, and TAP over SQLite, with faults to order."""

import hashlib
import io
import math
import re
import sqlite3
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
from astropy.io.votable import from_table
from astropy.table import MaskedColumn, Table

JOB = """<?xml version="1.0"?>
<uws:job xmlns:uws="http://www.ivoa.net/xml/UWS/v1.0" xmlns:xlink="http://www.w3.org/1999/xlink">
<uws:jobId>{id}</uws:jobId><uws:phase>{phase}</uws:phase>
<uws:results><uws:result id="result" xlink:href="{url}/results/result"/></uws:results>
<uws:errorSummary type="fatal"><uws:message>{error}</uws:message></uws:errorSummary>
</uws:job>"""


class Archive:
    """``faults`` lists what each address does on its first requests: 429, 503, drop or corrupt.

    TAP results stop at ``row_cap`` without a word, and pages over ``slow_above`` rows time out.
    """

    def __init__(self, faults=(), row_cap=50_000, slow_above=math.inf):
        self.faults, self.row_cap, self.slow_above = list(faults), row_cap, slow_above
        self.files, self.jobs, self.requests, self.logins = {}, [], [], []
        self.seen, self.lock = Counter(), threading.Lock()
        self.database = sqlite3.connect(":memory:", check_same_thread=False)
        self.database.create_function("POWER", 2, lambda a, b: None if a is None else a**b)

    def add_table(self, name, table):
        table.to_sql(name.replace('"', "").replace(".", "_"), self.database, index=False)

    def add_bulk(self, paths):
        listed = {path.name: path.read_bytes() for path in paths}
        self.files |= {f"/rvs/{name}": content for name, content in listed.items()}
        sums = (f"{hashlib.md5(content).hexdigest()}  {name}\n" for name, content in listed.items())
        self.files["/rvs/_MD5SUM.txt"] = ("0" * 32 + "  _citation.txt\n" + "".join(sums)).encode()

    def config(self):
        names = [path.removeprefix("/files/") for path in self.files if path.startswith("/files/")]
        return {
            "archives": {
                "client": {"first_wait_s": 0.01, "timeout_s": 60},
                "spectra_url": f"{self.url}/rvs/",
                "gaia_login_url": f"{self.url}/login",
                "services": dict.fromkeys(["gaia", "eso", "vizier"], f"{self.url}/tap"),
                "files": {
                    name: {"url": f"{self.url}/files/{name}", "sha256": None} for name in names
                },
            }
        }

    def answer(self, adql):
        top, rest = re.fullmatch(r"SELECT TOP (\d+) (.*)", adql, re.DOTALL).groups()
        if int(top) > self.slow_above:
            raise sqlite3.OperationalError("Maximum execution time reached")
        rest = re.sub(r'\b(gaiadr\d|external|safcat)\."?(\w+)"?', r"\1_\2", rest)
        cone = r"1 = CONTAINS\(POINT\('ICRS', ra, dec\), CIRCLE\('ICRS', (.*?), (.*?), (.*?)\)\)"
        square = r"(ABS(dec - (\2)) < \3 AND ABS(ra - \1) * COS(RADIANS(dec)) < \3)"
        with self.lock:
            found = self.database.execute(
                f"SELECT {re.sub(cone, square, rest)} LIMIT {min(int(top), self.row_cap)}"
            )
            names, rows = [column[0] for column in found.description], found.fetchall()
        table = Table()
        for index, name in enumerate(names):
            cells = [row[index] for row in rows]
            kind = next((type(cell) for cell in cells if cell is not None), float)
            kind = int if name.endswith("source_id") else kind
            values = np.array([kind() if cell is None else cell for cell in cells], dtype=kind)
            shown = name.upper() if name == "source_id" else name
            table[shown] = MaskedColumn(values, mask=[cell is None for cell in cells])
        stream = io.BytesIO()
        from_table(table).to_xml(stream, tabledata_format="binary2")
        return stream.getvalue()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=(), sent=None):
        self.send_response(status)
        for header in [("Content-Length", len(body)), *headers]:
            self.send_header(*header)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[:sent])

    def fault(self):
        archive, address = self.server.archive, re.sub(r"/async/\d+", "/async/job", self.route)
        with archive.lock:
            archive.requests.append((self.route, dict(self.headers)))
            archive.seen[address] += 1
            fault = [*archive.faults, None][min(archive.seen[address] - 1, len(archive.faults))]
        if fault in (429, 503):
            self.reply(fault, headers=[("Retry-After", "0")])
        return fault

    @property
    def route(self):
        return urlsplit(self.path).path

    def do_GET(self):
        archive, fault = self.server.archive, self.fault()
        if fault in (429, 503):
            return None
        if job := re.fullmatch(r"/tap/async/(\d+)(/results/result)?", self.route):
            state = archive.jobs[int(job[1])]
            body = (
                state["result"]
                if job[2]
                else JOB.format(url=archive.url + self.route, **state).encode()
            )
        elif (body := archive.files.get(self.route)) is None:
            return self.reply(404)
        if fault == "corrupt" and self.route.endswith(".gz"):
            body = body[:-9] + bytes(9)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        tag = f'"{hashlib.md5(archive.files.get(self.route, b"")).hexdigest()}"'
        if self.headers.get("If-Range", tag) != tag:
            start = 0
        if start >= len(body):
            return self.reply(416)
        sent = (len(body) - start) // 2 if fault == "drop" else None
        return self.reply(206 if start else 200, body[start:], [("ETag", tag)], sent)

    def do_POST(self):
        archive = self.server.archive
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.fault() in (429, 503):
            return None
        if self.route == "/login":
            archive.logins.append(form)
            return self.reply(
                200 if form["password"] != ["wrong"] else 401,
                headers=[("Set-Cookie", "JSESSIONID=1; Path=/")],
            )
        if self.route == "/tap/async":
            with archive.lock:
                job = {
                    "id": len(archive.jobs),
                    "phase": "PENDING",
                    "error": "",
                    "query": form["QUERY"][0],
                }
                archive.jobs.append(job)
        else:
            job = archive.jobs[int(self.route.split("/")[3])]
            try:
                job |= {"result": archive.answer(job["query"]), "phase": "COMPLETED"}
            except sqlite3.OperationalError as error:
                job |= {"error": str(error), "phase": "ERROR"}
        return self.reply(303, headers=[("Location", f"{archive.url}/tap/async/{job['id']}")])

    def do_DELETE(self):
        self.reply(204)


@contextmanager
def serving(archive):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.archive, archive.url = archive, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield archive
        server.shutdown()


def publish_mock(archive, mock):
    """Serve the folder ``results/mock`` of a run under the archives' names, less 25 Gaia rows."""

    def read(name):
        return Table.read(mock / name).to_pandas()

    archive.add_bulk(sorted(mock.glob("rvs/*.gz")))
    for name, path in {
        "galah_dr4_allstar_240705.fits": "galah_dr4_allstar.fits",
        "allStar-dr17-synspec_rev1.fits": "halo/allStar.fits",
        "clusters.zip": "halo/clusters.zip",
    }.items():
        archive.files[f"/files/{name}"] = (mock / path).read_bytes()
    surveyed, halo = read("gaia_source.fits")[25:], read("halo/gaia_source.fits")
    gaia = pd.concat([surveyed.assign(has_rvs="t"), halo.assign(has_rvs="f")])
    distances = [name for name in gaia if name.startswith("r_")]
    source = gaia.drop(columns=distances).assign(in_qso_candidates=0, in_andromeda_survey=0)
    archive.add_table("gaiadr3.gaia_source", source)
    photometric = {name.replace("_geo", "_photogeo"): None for name in distances}
    archive.add_table(
        "external.gaiaedr3_distance", gaia[["source_id", *distances]].assign(**photometric)
    )
    truth = pd.concat(
        [pd.read_parquet(mock / name) for name in ("truth.parquet", "halo/truth.parquet")]
    )
    gspspec = {
        "teff": truth["Teff"],
        "logg": truth["logg"],
        "mh": truth["FeH"],
        "alphafe": truth["CaFe"],
    }
    columns = {f"{name}_gspspec": values for name, values in gspspec.items()}
    for name in ("mh_gspspec", "alphafe_gspspec"):
        columns |= {f"{name}_lower": columns[name] - 0.05, f"{name}_upper": columns[name] + 0.05}
    archive.add_table(
        "gaiadr3.astrophysical_parameters",
        truth[["source_id"]].assign(**{n: v.to_numpy() for n, v in columns.items()}),
    )
    parent = pd.read_csv(mock / "parent.csv", comment="#")
    archive.add_table('"J/MNRAS/538/605/catalog"', parent.assign(recno=parent.index + 1))
    eso = read("halo/gaia_eso.fits")
    archive.add_table("safcat.GES_DR5_1_V1", eso.astype({"OBJECT": "str"}))
    for table in (
        "gaiadr3_gaia_source",
        "external_gaiaedr3_distance",
        "gaiadr3_astrophysical_parameters",
    ):
        archive.database.execute(f"CREATE INDEX of_{table} ON {table} (source_id)")
