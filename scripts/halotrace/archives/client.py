"""An HTTP session that waits and tries again when an archive fails."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import requests
import tenacity
from requests.adapters import HTTPAdapter, Retry

from halotrace import __version__
from halotrace.archives import CLIENT_VARIABLE
from halotrace.errors import ArchiveError

Result = TypeVar("Result")
LONGEST_WAIT_S = 120
BRIEF_ATTEMPTS = 4
BUSY = (429, 500, 502, 503, 504)


class Transient(Exception):
    """A failure that another attempt may not meet."""


@dataclass(frozen=True)
class Client:
    """The fields are those of the config's ``archives.client``.

    A ``brief`` client soon gives up on a server that it cannot reach, since a user is waiting.
    """

    connections: int
    attempts: int
    first_wait_s: float
    timeout_s: float
    page_rows: int
    brief: bool = False

    @classmethod
    def of_run(cls, *, brief: bool = False) -> "Client":
        """The client that the Snakefile has described to its jobs."""
        return cls(**json.loads(os.environ[CLIENT_VARIABLE]), brief=brief)

    @property
    def _attempts(self) -> int:
        return min(self.attempts, BRIEF_ATTEMPTS) if self.brief else self.attempts

    @cached_property
    def session(self) -> requests.Session:
        """It repeats a request that is answered 'busy', as late as the server asks.

        That is done here, and not by ``persist``, so that a busy reply while a long query is
        watched does not start the query again.
        """
        busy = Retry(
            total=self._attempts - 1,
            connect=0,
            read=0,
            status_forcelist=BUSY,
            allowed_methods=None,
            backoff_factor=self.first_wait_s,
            backoff_max=LONGEST_WAIT_S,
            raise_on_status=False,
        )
        session = requests.Session()
        session.headers["User-Agent"] = f"halotrace/{__version__}"
        # pyvo sets no timeout on some of its requests, which could then wait for ever.
        session.request = _with_timeout(session.request, self.timeout_s)  # type: ignore[method-assign]
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=busy, pool_maxsize=self.connections))
        return session

    def persist(self, work: Callable[[], Result], url: str) -> Result:
        """Call ``work`` again whenever a connection or a reply breaks, with waits that double."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient),
            wait=tenacity.wait_exponential(self.first_wait_s, LONGEST_WAIT_S),
            stop=tenacity.stop_after_attempt(self._attempts),
            before_sleep=tenacity.before_sleep_log(logging.getLogger("halotrace"), logging.INFO),
            reraise=True,
        )
        try:
            return retrying(work)
        except (Transient, requests.RequestException) as error:
            raise ArchiveError(
                f"{url}: {str(error)[:300]}. Run again to resume, correct its address under "
                "'archives', or name a local copy under 'inputs'."
            ) from None


def _is_transient(error: BaseException) -> bool:
    # An HTTP error is a refusal, or a busy reply on which the session has spent its attempts.
    refused = isinstance(error, requests.HTTPError)
    return isinstance(error, Transient | requests.RequestException) and not refused


def _with_timeout(request: Callable[..., Result], seconds: float) -> Callable[..., Result]:
    return lambda *given, **named: request(*given, **{**named, "timeout": seconds})
