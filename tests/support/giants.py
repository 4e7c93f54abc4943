"""Giants with tight abundance trends, and spectra that share no code with the estimator or mock.

Lines saturate and blend, each star has its own broadening and microturbulence, calcium has damping
wings, and magnesium and a molecule have lines but no label.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

WAVELENGTH = np.arange(8460, 8700, 0.2)
PARAMETERS = ["Teff", "logg", "FeH"]
ELEMENTS = ["Ca", "Si", "Ti", "Ni", "Ce"]
RATIOS = [f"{element}Fe" for element in ELEMENTS]
LABEL_ERRORS = dict(
    zip(PARAMETERS + RATIOS, [60, 0.1, 0.05, 0.04, 0.035, 0.035, 0.03, 0.08], strict=True)
)
# Per species: lines, their median optical depth, and d log(depth) per 1000 K. Ce has no line.
SPECIES = {
    "Fe": (70, 0.25, -0.6),
    "Si": (12, 0.25, -0.1),
    "Ti": (12, 0.2, -1.1),
    "Ni": (8, 0.2, -0.5),
    "Ca": (4, 0.1, -0.6),
    "Mg": (4, 0.1, -0.3),
    "N": (120, 0.015, -0.8),
}
TRIPLET = np.array([8500.4, 8544.4, 8664.5])


def draw_giants(count, rng, fe_h=(-0.6, 0.5), scatter=0.025):
    metals = np.clip(rng.normal(*fe_h, count), -2.3, 0.5)
    logg = rng.uniform(1.0, 3.2, count)
    alpha = 0.3 / (1 + np.exp((metals + 0.5) / 0.25)) + rng.normal(0, scatter, count)
    trends = {
        "Ca": 0.8 * alpha,
        "Si": 0.9 * alpha,
        "Ti": alpha,
        "Mg": 1.1 * alpha,
        "Ni": 0.1 * alpha,
    }
    return pd.DataFrame(
        {
            "Teff": 3700 + 430 * logg - 280 * metals + rng.normal(0, 90, count),
            "logg": logg,
            "FeH": metals,
            **{f"{name}Fe": rng.normal(trend, scatter) for name, trend in trends.items()},
            "CeFe": rng.normal(-0.1 * metals, 0.1),
            "NFe": rng.normal(0, 0.12, count),
            "FeFe": 0.0,
            "vmic": rng.normal(1.5, 0.12, count),
            "broadening": rng.uniform(0, 1, count),
            "snr": np.exp(rng.uniform(np.log(30), np.log(150), count)),
        }
    )


def reference_labels(stars, rng, with_errors=True):
    """What a survey would say of the stars."""
    labels = pd.DataFrame({n: rng.normal(stars[n], error) for n, error in LABEL_ERRORS.items()})
    errors = {f"e_{name}": error for name, error in LABEL_ERRORS.items()}
    return labels.assign(**errors) if with_errors else labels


@dataclass(frozen=True)
class Spectrograph:
    """``strength`` scales the lines of every element that has an abundance label."""

    lines: pd.DataFrame
    strength: float = 1.0

    @classmethod
    def draw(cls, rng, strength=1.0):
        parts = [
            pd.DataFrame(
                {
                    "element": element,
                    "wavelength": rng.uniform(8462, 8698, count),
                    "depth": rng.lognormal(np.log(depth), 0.7, count),
                    "cooling": rng.normal(cooling, 0.2, count),
                    "gravity": rng.normal(-0.08, 0.06, count),
                }
            )
            for element, (count, depth, cooling) in SPECIES.items()
        ]
        lines = pd.concat(parts, ignore_index=True)
        lines.loc[lines["element"].isin(ELEMENTS), "depth"] *= strength
        return cls(lines, strength)

    def line_list(self, rng):
        """A list that lacks a quarter of the lines and is wrong in three per element: two lie at
        random, and one on a line of another element."""
        true = self.lines[self.lines["element"].isin(ELEMENTS)]
        known = true.groupby("element").sample(frac=0.75, random_state=rng)
        parts = [known, pd.DataFrame({"element": "Ca", "wavelength": TRIPLET})]
        for element in ELEMENTS:
            foreign = self.lines[~self.lines["element"].isin([element, "N"])]["wavelength"]
            wrong = [*rng.uniform(8462, 8698, 2), rng.choice(foreign)]
            parts.append(pd.DataFrame({"element": element, "wavelength": wrong}))
        return pd.concat(parts, ignore_index=True)[["element", "wavelength"]]

    def noiseless(self, stars):
        lines = self.lines
        teff, logg, fe_h, vmic, broadening, calcium = (
            stars[[name]].to_numpy() for name in [*PARAMETERS, "vmic", "broadening", "CaFe"]
        )
        heat = (teff - 4700) / 1000
        log_depth = stars[lines["element"] + "Fe"].to_numpy() + 0.85 * (fe_h + 0.5)
        log_depth += heat * lines["cooling"].to_numpy() + (logg - 2) * lines["gravity"].to_numpy()
        ceiling = 0.2 * vmic
        depth = ceiling * np.arcsinh(lines["depth"].to_numpy() * 10**log_depth / ceiling) * 0.6
        offsets = WAVELENGTH - lines[["wavelength"]].to_numpy()
        sharp, blunt = ((1 + (offsets / w) ** 2 / 4) ** -3 * 0.36 / w for w in (0.36, 0.44))
        opacity = (depth * (1 - broadening)) @ sharp + (depth * broadening) @ blunt
        damping = self.strength * 10 ** (calcium + 0.9 * fe_h - 0.22 * (logg - 2) - 0.1 * heat)
        for centre, size in zip(TRIPLET, [1.0, 5.0, 3.2], strict=True):
            wings = damping * size / ((WAVELENGTH - centre) ** 2 + 0.3)
            opacity += 1.2 * wings / (1 + wings)
        return np.exp(-opacity)

    def observe(self, stars, rng):
        flux = self.noiseless(stars)
        waves = np.cos(np.outer(range(4), np.linspace(0, np.pi, len(WAVELENGTH))))
        flux *= 1 + rng.normal(0, 0.002, (len(stars), 4)) @ waves
        error = np.sqrt(0.3 + 0.7 * flux) / stars[["snr"]].to_numpy()
        flux += error * rng.standard_normal(flux.shape, dtype=np.float32)
        return flux.astype(np.float32), error.astype(np.float32)


@dataclass(frozen=True)
class SynthesisedGiants:
    """Spectra between PySME's three giants, moved by its response to each element.

    A star's Teff and log g place it in the triangle of the three, and the rest of its [Fe/H]
    raises every element alike. Magnesium, which has no label, weakens all lines as an electron
    donor. ``log_flux`` is (giants, cases, pixels).
    """

    log_flux: np.ndarray
    cases: list
    corners: np.ndarray

    @classmethod
    def load(cls, path):
        data = np.load(path)
        return cls(np.log(data["flux"]), data["case"].tolist(), data["parameters"])

    def place(self, stars, rng, shares=(1.0, 1.5, 1.0)):
        """The stars with parameters in the triangle, and with their own abundance ratios."""
        mixed = rng.dirichlet(shares, len(stars)) @ self.corners
        fe_h = mixed[:, 2] + rng.normal(0, 0.15, len(stars))
        return stars.assign(Teff=mixed[:, 0], logg=mixed[:, 1], FeH=fe_h)

    def observe(self, stars, rng):
        place = np.column_stack([np.ones(len(stars)), stars[["Teff", "logg"]]])
        shares = place @ np.linalg.inv(np.column_stack([np.ones(3), self.corners[:, :2]]))
        metals = stars["FeH"].to_numpy() - shares @ self.corners[:, 2]
        elements = ["Fe", "Mg", *ELEMENTS]
        steps = (stars[[f"{name}Fe" for name in elements]].to_numpy() + metals[:, None]) / 0.2
        raised = self.log_flux[:, [self.cases.index(f"{name}+0.2") for name in elements]]
        responses = (raised - self.log_flux[:, :1]).reshape(-1, raised.shape[2])
        mixed_steps = (shares[:, :, None] * steps[:, None]).reshape(len(stars), -1)
        flux = np.exp(shares @ self.log_flux[:, 0] + mixed_steps @ responses)
        error = np.sqrt(0.3 + 0.7 * flux) / stars[["snr"]].to_numpy()
        flux += error * rng.standard_normal(flux.shape, dtype=np.float32)
        return flux.astype(np.float32), error.astype(np.float32)
