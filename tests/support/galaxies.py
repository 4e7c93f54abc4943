"""Mock galaxies whose GSE members are known, and the scores of a fit to one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.mock.catalogues import mock_astrometry
from halotrace.mock.stars import FRAME, draw_stars
from halotrace.orbits import compute_orbits
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky

RVS_ERRORS = {
    "FeH": 0.09, "CaFe": 0.08, "SiFe": 0.06, "NiFe": 0.04,
    "TiFe": 0.05, "ZrFe": 0.15, "CeFe": 0.18, "NdFe": 0.15,
}  # fmt: skip
APOGEE_ERRORS = {"FeH": 0.02, "MgFe": 0.03, "AlFe": 0.04, "NiFe": 0.03}


@dataclass(frozen=True)
class Motion:
    """In km/s. Half the stars move out at ``lobe``, and half fall in."""

    lobe: float
    rotation: float
    dispersions: tuple[float, float, float]


THICK_DISC = Motion(0, 178, (62, 42, 42))
THIN_DISC = Motion(0, 220, (36, 24, 19))
SPLASH = Motion(0, 25, (108, 54, 79))  # Belokurov et al. 2020


@dataclass(frozen=True)
class Scene:
    """``tails`` is the degrees of freedom of a Student's t, drawn for each axis on its own.

    In a ``graded`` scene the velocities are logistic, and the in-situ stars are hotter and slower
    at lower [Fe/H]. The model has neither of these forms.
    """

    gse: Motion | None = Motion(205, 0, (85, 38, 78))
    halo: Motion = Motion(0, 60, (115, 90, 82))
    splash: bool = False
    tails: float | None = None
    skew: bool = False
    spherical: bool = False
    graded: bool = False


SCENES = {
    "control": Scene(),
    "splash": Scene(splash=True),
    "weak_lobes": Scene(Motion(118, 35, (108, 61, 58)), Motion(0, 13, (140, 126, 114))),
    "one_gaussian": Scene(Motion(0, 0, (181, 57, 57)), Motion(0, 20, (140, 110, 105))),
    "tails_and_skew": Scene(tails=6, skew=True),
    "spherical": Scene(spherical=True),
    "realistic": Scene(
        Motion(150, 10, (100, 45, 65)),
        Motion(0, 20, (140, 110, 100)),
        splash=True,
        tails=9,
        skew=True,
        spherical=True,
    ),
    "none": Scene(None),
    "none_splash": Scene(None, splash=True, skew=True),
    "none_radial": Scene(None, Motion(0, 20, (150, 90, 85)), splash=True, tails=9, skew=True),
    "graded": Scene(
        Motion(150, 10, (100, 45, 65)), Motion(0, 40, (130, 100, 90)), splash=True, graded=True
    ),
    "none_graded": Scene(None, Motion(0, 40, (150, 90, 85)), splash=True, graded=True),
}


def galaxy(name, seed, *, count=30_000, chemistry="rvs"):
    """The table that a user would have, and the truth, row for row.

    The mock's stars are thinned to half of its GSE and 30% of its thin disc. ``chemistry`` is
    ``rvs`` for the mock's own, without error columns, or ``apogee``.
    """
    scene = SCENES[name]
    rng = np.random.default_rng([seed, list(SCENES).index(name)])
    truth = draw_stars(count, seed=seed)
    chance = {"gse": 0.5 if scene.gse else 0, "halo": 1, "thick_disc": 1, "disc": 0.3}
    truth = truth[rng.random(count) < truth["population"].map(chance)].reset_index(drop=True)
    if scene.splash:
        heated = (truth["population"] == "thick_disc") & (rng.random(len(truth)) < 0.15)
        truth.loc[heated, "population"] = "splash"
    truth["is_gse"] = truth["population"] == "gse"
    truth[SKY] = _set_in_motion(truth, scene, rng)

    stars = mock_astrometry(truth, seed=seed)
    if chemistry == "rvs":
        measured = {label: rng.normal(truth[label], error) for label, error in RVS_ERRORS.items()}
        return stars.assign(**measured), truth
    truth = truth.assign(**_apogee_abundances(truth, rng))
    for label, typical in APOGEE_ERRORS.items():
        error = typical * rng.lognormal(0, 0.4, len(truth))
        stars[label] = rng.normal(truth[label], error)
        stars[f"e_{label}"] = error
        stars.loc[rng.random(len(truth)) < (0.01 if label == "FeH" else 0.1), label] = np.nan
    stars.loc[rng.random(len(truth)) < 0.2, "radial_velocity"] = np.nan
    return stars, truth


def _set_in_motion(truth, scene, rng):
    motions = {
        "gse": scene.gse, "halo": scene.halo, "splash": SPLASH,
        "thick_disc": THICK_DISC, "disc": THIN_DISC,
    }  # fmt: skip
    states = to_galactocentric(truth[SKY].to_numpy(), FRAME)
    for population, rows in truth.groupby("population").indices.items():
        motion = motions[population]
        in_disc = population.endswith("disc")
        deviates = rng.standard_normal((len(rows), 3))
        if scene.tails:
            deviates *= np.sqrt((scene.tails - 2) / rng.chisquare(scene.tails, deviates.shape))
        if scene.skew and in_disc:
            deviates[:, 1] = 2 - rng.gamma(4, 0.5, len(rows))
        if scene.graded:
            deviates = rng.logistic(0, np.sqrt(3) / np.pi, deviates.shape)
        speeds = deviates * motion.dispersions
        if scene.graded and population != "gse":
            richer = (truth["FeH"][rows] - truth["FeH"][rows].mean()).to_numpy()
            speeds *= np.exp(-0.25 * richer)[:, None]
            speeds[:, 1] += 50 * richer
        speeds[:, 0] += rng.choice([-motion.lobe, motion.lobe], len(rows))
        speeds[:, 1] += motion.rotation

        x, y, z = states[rows, :3].T
        azimuth = np.arctan2(y, x)
        tilt = np.arctan2(z, np.hypot(x, y)) if scene.spherical and not in_disc else 0
        outward = speeds[:, 0] * np.cos(tilt) - speeds[:, 2] * np.sin(tilt)
        states[rows, 3] = outward * np.cos(azimuth) - speeds[:, 1] * np.sin(azimuth)
        states[rows, 4] = outward * np.sin(azimuth) + speeds[:, 1] * np.cos(azimuth)
        states[rows, 5] = speeds[:, 0] * np.sin(tilt) + speeds[:, 2] * np.cos(tilt)
    return to_sky(states, FRAME)


def _apogee_abundances(truth, rng):
    """Broken straight lines like APOGEE's, a skewed [Fe/H] for GSE, and a skewed scatter."""
    gse = truth["is_gse"].to_numpy()
    thin = (truth["population"] == "disc").to_numpy()
    fe_h = np.where(gse, -0.55 - rng.gamma(4, 0.17, len(truth)), truth["FeH"])
    trends = {
        "MgFe": (([-1.4, -0.6], [0.27, 0.1]), ([-0.5, 0.3], [0.33, 0.1]), 0.035),
        "AlFe": (([-2, -1.1], [-0.35, -0.2]), ([-1.8, -0.8], [-0.25, 0.25]), 0.07),
        "NiFe": (([-1.5, -0.6], [-0.03, -0.08]), ([-1.6, -0.8], [0.0, 0.07]), 0.025),
    }
    shared = rng.gamma(4, 0.5, len(truth)) - 2
    abundances = {"FeH": fe_h}
    for label, (accreted, in_situ, scatter) in trends.items():
        trend = np.where(gse, np.interp(fe_h, *accreted), np.interp(fe_h, *in_situ))
        deviate = 0.6 * shared + 0.8 * rng.standard_normal(len(truth))
        abundances[label] = np.where(thin, 0.3 * trend, trend) + scatter * deviate
    return abundances


def score(found, truth):
    """One row of figures that sets what ``find_gse`` reported against the truth."""
    row = {
        "detected": found.detected,
        "evidence": found.verdict.evidence,
        "fit_passed": found.verdict.fit_passed,
    }
    member = truth["is_gse"].to_numpy()
    if not (found.detected and member.any()):
        return row
    chosen = found.stars["candidate"].to_numpy()
    judged = found.membership.judge(chosen)
    chemistry = found.chemistry.set_index("label")
    row |= {
        "count": found.stars["Prob_GSE"].sum() / member.sum(),
        "count_chemodynamic": found.stars["Prob_GSE_chemodynamic"].sum() / member.sum(),
        "count_covered": found.verdict.members_lower <= member.sum() <= found.verdict.members_upper,
        "miscalibration": max(
            miscalibration(found.stars[name], member)
            for name in ("Prob_GSE", "Prob_GSE_chemodynamic")
        ),
        "purity": member[chosen].mean(),
        "completeness": chosen[member].mean(),
        "purity_error": judged["purity"] - member[chosen].mean(),
        "purity_width": judged["purity_upper"] - judged["purity"],
        "purity_covered": judged["purity_lower"] <= member[chosen].mean() <= judged["purity_upper"],
        "fe_h_error": chemistry.loc["FeH", "median"] - truth["FeH"][member].median(),
    }
    errors = [0]
    for label, fitted in chemistry.drop("FeH").iterrows():
        offset = true_offset(truth, label)
        row[f"{label}_covered"] = fitted["offset_lower"] <= offset <= fitted["offset_upper"]
        errors.append(fitted["offset"] - offset)
    return row | {"offset_error": max(errors, key=abs)}


def miscalibration(probability, member):
    """The worst gap between stated and true shares, beyond two sigma of counting noise.

    Bins are 0.1 wide, and count if they hold 100 stars.
    """
    table = pd.DataFrame({"stated": probability.to_numpy(), "member": member})
    bins = table.groupby((table["stated"] * 10).astype(int).clip(upper=9))
    means = bins.mean()[bins.size() >= 100]
    noise = np.sqrt(means["stated"] * (1 - means["stated"]) / bins.size())
    return ((means["member"] - means["stated"]).abs() - 2 * noise).max()


def true_offset(truth, label):
    """GSE's stars less the mean of the 20 in-situ stars that are nearest to each in [Fe/H]."""
    gse = truth[truth["is_gse"]]
    others = truth[~truth["is_gse"]].sort_values("FeH")
    nearby = others[label].rolling(20, center=True, min_periods=1).mean()
    return np.mean(gse[label] - np.interp(gse["FeH"], others["FeH"], nearby))


def cut_sample(stars, truth, cut):
    """The stars that one of several usual cuts keeps.

    The cuts are made in MWPotential2014, and ``find_gse`` looks for them in McMillan17.
    """
    orbits = compute_orbits(stars, "MWPotential2014", gyr=0)
    speed = np.linalg.norm(orbits[["Vr", "Vphi", "Vz"]], axis=1)
    high_energy = orbits["E"] > orbits["E"].median() + 8000
    kept = {
        "v_lsr": orbits["v_lsr"] > 220,
        "speed": speed > 250,
        "energy": high_energy,
        "energy_or_nearby": (truth["FeH"] < -0.8) & (high_energy | (orbits["distance"] < 1.2)),
        "tangential": 4.74 * np.hypot(stars["pmra"], stars["pmdec"]) * orbits["distance"] > 200,
    }[cut]
    return stars[kept].reset_index(drop=True), truth[kept].reset_index(drop=True)
