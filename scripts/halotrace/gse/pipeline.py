"""The Python API for GSE."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halotrace.cleaning.tables import TableLike, one_row_per_star
from halotrace.errors import ConfigError, DataError
from halotrace.gse.abundances import measured_abundances
from halotrace.gse.membership import Membership
from halotrace.gse.motion import measured_motion, phase_space
from halotrace.gse.populations import Verdict, fit_populations
from halotrace.orbits.galaxy import galaxy_model
from halotrace.parallel import ordered_sums


@dataclass(frozen=True)
class FoundGse:
    """What ``find_gse`` returns. All intervals are 95%, but for those of single stars.

    Attributes
    ----------
    verdict
        Why GSE is detected or not, the number of its stars, and any warning about the fit.
    stars
        ``source_id``, ``Prob_GSE`` (from chemistry alone), ``Prob_GSE_chemodynamic``, the 16th and
        84th percentiles of each as ``_lower`` and ``_upper``, and ``candidate``.
    chemistry
        For each ``label``: GSE's ``median``, ``p16`` and ``p84``, and its ``offset`` from in-situ
        stars of the same [Fe/H]. They are NaN if GSE is not detected.
    trends
        Each ratio along [Fe/H], for GSE and for the in-situ stars.
    metallicities
        GSE's distribution of [Fe/H].
    thresholds
        The purity and the completeness above each threshold in either probability.
    populations
        The share and the velocities of each population.
    fit_check
        The observed and the predicted velocities, by [Fe/H].
    membership
        ``membership.judge(mask)`` gives the purity and completeness of any selection of ``stars``.
    """

    verdict: Verdict
    stars: pd.DataFrame
    chemistry: pd.DataFrame
    trends: pd.DataFrame
    metallicities: pd.DataFrame
    thresholds: pd.DataFrame
    populations: pd.DataFrame
    fit_check: pd.DataFrame
    membership: Membership

    @property
    def detected(self) -> bool:
        """Whether the sample holds GSE. If not, there are no candidates."""
        return self.verdict.detected


def find_gse(
    stars: TableLike,
    abundances: Sequence[str] | None = None,
    *,
    members: Iterable[Any] | None = None,
    threshold: float = 0.55,
    potential: str = "McMillan17",
    seed: int = 0,
) -> FoundGse:
    """Test for Gaia-Sausage-Enceladus, find its stars and measure its chemistry.

    Parameters
    ----------
    stars
        A table with what ``compute_orbits`` needs, ``FeH``, and any ratios such as ``MgFe``.
        Errors (``e_FeH``, ``distance_error``, ``pmra_error`` and so on) are used where they are
        given. Any value may be missing. Stars that have a ``cluster`` are left out.
    abundances
        The ratios to use besides the metallicity. By default, all but those of Li, C and N.
    members
        The ``source_id`` of stars that are thought to belong. They give the fit a second start.
    threshold
        Candidates have a higher ``Prob_GSE``.
    potential
        It sets the solar frame, and the energies in which a cut is looked for.
    seed
        It sets the draws from the posterior.

    Returns
    -------
    FoundGse
        If the model does not describe the sample, ``verdict.warning`` says so and is logged.
    """
    if not 0 < threshold < 1:
        raise ConfigError(f"threshold is {threshold}. Give a probability between 0 and 1.")
    stars = one_row_per_star(stars)
    if "cluster" in stars:
        stars = stars[stars["cluster"].isna()]
    if stars.empty:
        raise DataError("The table has no field stars. Leave their 'cluster' empty.")
    chemistry, labels = measured_abundances(stars, abundances)
    galaxy = galaxy_model(potential, gyr=0)
    motion = measured_motion(phase_space(stars, galaxy), stars, galaxy.frame)
    table = pd.concat([stars[["source_id"]], chemistry, motion], axis=1)
    table["listed"] = table["source_id"].isin([] if members is None else list(members))
    if members is not None and not table["listed"].any():
        raise DataError("None of the members is among the stars. List them by their source_id.")

    with ordered_sums():
        fit = fit_populations(table, labels, seed=seed)
    found = table[["source_id"]].join(fit.probabilities)
    found["candidate"] = np.asarray(found["Prob_GSE"] > threshold)
    return FoundGse(
        fit.verdict,
        found,
        fit.chemistry.summary,
        fit.chemistry.trends,
        fit.chemistry.metallicities,
        fit.membership.by_threshold(found),
        fit.populations,
        fit.fit_check,
        fit.membership,
    )
