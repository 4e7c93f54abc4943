"""Where the public data are, and how patiently they are fetched."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from halotrace.config.section import Section
from halotrace.errors import suggest

# An address is logged, so it may not hold a user name or a password.
Url = Annotated[str, Field(pattern=r"^https?://[^/@\s]+(/\S*)?$")]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class ClientSettings(Section):
    connections: int = Field(ge=1, le=16)
    """The number of requests made at a time. Gaia allows a registered user five jobs."""
    attempts: int = Field(ge=1, le=100)
    """How often a request is tried if the server is busy or the connection breaks. The check before
    a run stops at four."""
    first_wait_s: PositiveFloat
    """The wait before the second attempt (s). It doubles each time, up to two minutes."""
    timeout_s: PositiveFloat
    """How long a server may stay silent (s)."""
    page_rows: int = Field(ge=10, le=3_000_000)
    """The most rows asked for in one query. A service's own cap may be lower."""


class File(Section):
    url: Url
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None


class QuerySettings(Section):
    service: str
    select: str
    tables: str
    where: str | None = None
    key: str
    sky: Literal["spectra", "all"] | None = None


class Archives(Section):
    client: ClientSettings
    spectra_url: Url
    """The folder of bulk files, with its `_MD5SUM.txt`, for `inputs.spectra: archive`."""
    gaia_login_url: Url
    """Where `GAIA_USER` and `GAIA_PASSWORD` are sent, if both are set in the environment."""
    services: dict[str, Url]
    """`name: address` of each TAP service."""
    files: dict[FileName, File]
    """The `url`, and any `sha256`, of each file that an input may name as
    `resources/downloads/<name>`."""
    queries: dict[FileName, QuerySettings]
    """The ADQL query behind each table that an input may name as
    `resources/downloads/<name>.parquet`. [surveys.md](surveys.md#queries) describes its parts."""

    @model_validator(mode="after")
    def _require_known_services(self) -> Self:
        for query in self.queries.values():
            if query.service not in self.services:
                hint = suggest(query.service, [*self.services])
                raise ValueError(f"there is no service '{query.service}'. {hint}")
        return self
