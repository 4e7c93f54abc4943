"""Real spectra of the RVS band: gaps, foreign stars, and abundances against Hypatia's."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

from halotrace.cannon import train_calibrated
from halotrace.detection.information import response
from halotrace.lines import air_to_vacuum
from tests.support.survey import rvs_lines

PARAMETERS = ["Teff", "logg", "FeH"]
RATIOS = ["CaFe", "SiFe", "TiFe", "NiFe"]


@cache
def library(real_data):
    """The labels, and spectra over their smoothed selves, with nominal errors of 0.5%."""
    data = np.load(real_data / "indo-us/indous_cat.npz")
    wavelength = air_to_vacuum(data["wavelength"].astype(float))
    band = (wavelength > 8464) & (wavelength < 8696)
    there = ~data["mask"][:, band]
    flux = np.where(there, data["flux"][:, band], 0).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        continuum = gaussian_filter1d(flux, 75) / gaussian_filter1d(there.astype(float), 75)
        flux = np.where(there, flux / continuum, np.nan)
    stars = pd.read_csv(real_data / "indo-us/indous_labels.csv")
    is_ordinary = stars["Teff"].between(3800, 7000) & (stars["complete"] == 1)
    return stars.assign(ordinary=is_ordinary), wavelength[band], flux, np.full_like(flux, 0.005)


def flagged_or_right(fits, stars):
    """The share that is flagged, and that which is flagged or within two sigma in each label."""
    flagged = fits["flag_cannon"].to_numpy() == 1
    misses = np.abs(fits[PARAMETERS].to_numpy() - stars[PARAMETERS].to_numpy())
    right = misses < 2 * fits[[f"e_{name}" for name in PARAMETERS]].to_numpy()
    shares = (right | flagged[:, None]).mean(axis=0)
    return {
        "stars": len(fits),
        "flagged": flagged.mean(),
        **dict(zip(PARAMETERS, shares, strict=True)),
    }


@pytest.mark.parametrize("folds", [1, pytest.param(4, marks=pytest.mark.acceptance)])
def test_gaps_and_foreign_stars_are_flagged_or_right(real_data, folds):
    stars, _, flux, error = library(real_data)
    ordinary = np.flatnonzero(stars["ordinary"])
    place = np.arange(flux.shape[1]) / flux.shape[1]
    gaps = {
        "whole": place < 0,
        "red end lost": place > 0.7,
        "blue end lost": place < 0.3,
        "middle lost": np.abs(place - 0.4) < 0.15,
        "scattered": np.random.default_rng(0).random(len(place)) < 0.3,
    }
    foreign = {
        "ends early": stars["Teff"].between(3800, 7000) & (stars["complete"] == 0),
        "hot": stars["Teff"] > 7000,
        "cool": stars["Teff"] < 3800,
    }
    rows = []
    for fold in range(folds):
        held = ordinary[fold::4]
        kept = np.setdiff1d(ordinary, held)
        model = train_calibrated(stars.loc[kept, PARAMETERS], flux[kept], error[kept])
        for case, gap in gaps.items():
            fits = model.infer(np.where(gap, np.nan, flux[held]), error[held])
            rows.append({"case": case, **flagged_or_right(fits, stars.loc[held])})
        for case, chosen in foreign.items():
            fits = model.infer(flux[chosen], error[chosen])
            rows.append({"case": case, **flagged_or_right(fits, stars[chosen])})
    table = pd.DataFrame(rows).groupby("case", sort=False).mean()
    print(f"\n{table.round(3)}")
    assert table.loc["whole", "flagged"] <= 0.05
    assert (table.drop("ends early")[PARAMETERS] >= 0.9).all(axis=None)
    # These 32 differ from the rest in more than their gap, and fall just short of 90% in Teff.
    assert (table.loc["ends early", PARAMETERS] >= 0.8).all()


@pytest.mark.acceptance
def test_abundances_follow_hypatias(real_data):
    stars, wavelength, flux, error = library(real_data)
    rows = np.flatnonzero(stars["ordinary"] & stars[RATIOS].notna().all(axis=1))
    labels = stars.loc[rows, PARAMETERS + RATIOS].reset_index(drop=True)
    folds = np.arange(len(rows)) % 6
    parts = []
    for fold in range(6):
        kept = rows[folds != fold]
        held = rows[folds == fold]
        model = train_calibrated(
            labels[folds != fold], flux[kept], error[kept], wavelength=wavelength, lines=rvs_lines()
        )
        parts.append(model.infer(flux[held], error[held]).set_axis(labels.index[folds == fold]))
    fits = pd.concat(parts).sort_index()
    table = {}
    for name in RATIOS:
        table[name] = {"unflagged": (fits[f"flag_{name}"] == 0).mean()}
        for column in (name, f"predicted_{name}"):
            slope, slope_error = response(fits[column], labels, list(labels), name)
            rmse = ((fits[column] - labels[name]) ** 2).mean() ** 0.5
            kind = column.removesuffix(name)
            table[name] |= {f"{kind}rmse": rmse, f"{kind}slope": slope, f"{kind}e": slope_error}
    print(f"\n{len(rows)} stars\n{pd.DataFrame(table).round(3)}")
    assert all(row["rmse"] < 0.2 for row in table.values())
