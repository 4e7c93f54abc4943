"""Inference: labels (equation 5) and their two error terms (equations 8 and 9)."""

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ids, Ints
from halotrace.cannon.chi_square import plan_hessian, squared_model
from halotrace.cannon.flux_model import FluxModel, as_spectra
from halotrace.cannon.polynomial import Derivatives, evaluate, products
from halotrace.cannon.solver import find_minima, refit
from halotrace.compiled import compiled
from halotrace.errors import DataError, require_none_or_several
from halotrace.parallel import blocks, map_threads
from halotrace.random import stream

STARS_PER_BATCH = 256
ANCHORS = 16
STARTS = 8
"""Weak labels give chi-square several minima: one start misses the lowest for a star in six."""
EXTRAPOLATION = 100.0
"""The handicap of a minimum that lies one standard deviation beyond the range of every label."""


class Inference:
    """A model, and the tables that all of its fits share."""

    def __init__(self, model: FluxModel) -> None:
        self.model = model
        # Flux is taken relative to the constant term, which keeps float32 sums small.
        centred = np.vstack([np.zeros_like(model.theta[0]), model.theta[1:]])
        self.kernel = squared_model(centred, model.powers)
        self.theta = centred.astype(np.float32)
        self.plan = plan_hessian(model.powers)
        self.derivatives = Derivatives(model.powers)
        training = model.scaled(model.training_labels)
        self.bounds = training.min(axis=0), training.max(axis=0)
        anchors = _spread_out(training, ANCHORS)
        self.anchors = np.column_stack([np.ones(len(anchors)), anchors])
        self.anchor_monomials = evaluate(products(model.powers)[0], anchors).astype(np.float32)

    def infer(
        self,
        flux: Floats,
        flux_error: Floats,
        *,
        realisations: int = 0,
        seed: int = 0,
        source_id: Ids | None = None,
    ) -> pd.DataFrame:
        """One row per spectrum. The arguments are those of ``CannonModel.infer``."""
        flux, flux_error = as_spectra(flux, flux_error)
        ids = np.arange(len(flux)) if source_id is None else np.asarray(source_id)
        self._check(flux, ids, realisations)
        names = self.model.label_names
        columns = [prefix + name for prefix in ("", "e_", "e_int_", "e_obs_") for name in names]
        table = np.full((len(flux), len(columns) + 1), np.nan)

        def fit(batch: slice) -> None:
            with np.errstate(all="ignore"):
                table[batch] = self._fit(
                    flux[batch], flux_error[batch], ids[batch], realisations, seed
                )

        size = max(1, min(STARS_PER_BATCH, 25_600 // max(realisations, 1)))
        map_threads(fit, blocks(len(flux), size))
        fits = pd.DataFrame(table, columns=[*columns, "r_chi_sq"])
        return fits.assign(flag_fit=fits["r_chi_sq"].isna().astype(np.int8))

    def _check(self, flux: Floats, ids: Ids, realisations: int) -> None:
        if flux.shape[1] != self.theta.shape[1]:
            raise DataError(
                f"The spectra have {flux.shape[1]} pixels and the model has "
                f"{self.theta.shape[1]}. Resample them to the training spectra's wavelength grid."
            )
        if ids.shape != (len(flux),):
            raise DataError(f"There are {ids.size} ids for {len(flux)} spectra. Give one each.")
        require_none_or_several(realisations)

    def _fit(
        self, flux: Floats, flux_error: Floats, ids: Ids, realisations: int, seed: int
    ) -> Floats:
        model = self.model
        offset, weight, pixels = _weigh(
            np.ascontiguousarray(flux),
            np.ascontiguousarray(flux_error),
            model.theta[0],
            model.scatter**2,
        )
        coefficients = weight @ self.kernel.T
        weighted = weight * offset
        coefficients[:, : len(self.theta)] -= 2 * (weighted @ self.theta.T)
        minima, values, hessians = find_minima(self.plan, coefficients, self._starts(coefficients))
        lowest = values.min(axis=1) + np.einsum("sp,sp->s", weighted, offset)
        handicaps = self._handicaps(minima[..., 1:], lowest / pixels)
        scores = values + handicaps
        best = np.arange(len(scores)), scores.argmin(axis=1)
        points, variance, chi_square = self._polish(
            minima[best][:, 1:], hessians[best], offset, weight
        )

        internal = total = np.sqrt(variance) * model.scales
        observed = np.full_like(internal, np.nan)
        if realisations:
            changes = self._draw_changes(flux_error, weight, ids, realisations, seed)
            handicaps[np.isinf(values)] = np.inf
            fits = refit(self.plan, coefficients, changes, minima, handicaps)
            observed = fits.std(axis=1, ddof=1) * model.scales
            total = np.hypot(internal, observed)
        freedom = pixels - len(model.label_names)
        labels = model.pivots + model.scales * points
        rows = np.column_stack([labels, total, internal, observed, chi_square / freedom])
        rows[~(np.isfinite(scores[best] + total.sum(axis=1) + chi_square) & (freedom > 0))] = np.nan
        return rows

    def _starts(self, coefficients: Floats) -> Floats:
        """The anchors that fit each star best."""
        ranks = np.argsort(coefficients @ self.anchor_monomials.T, axis=1)
        return self.anchors[ranks[:, :STARTS]]

    def _handicaps(self, minima: Floats, reduced_chi_square: Floats) -> Floats:
        """What counts against each minimum when the best is chosen. It moves none of them.

        Beyond the training labels a polynomial bends back and offers mirror images of the true
        solution. Its error there grows as the distance squared, and chi-square squares that.
        """
        beyond2 = np.mean((minima - np.clip(minima, *self.bounds)) ** 2, axis=2)
        return np.asarray(EXTRAPOLATION * beyond2**2 * np.fmax(reduced_chi_square, 1)[:, None])

    def _polish(
        self, points: Floats, hessians: Floats, offset: Floats, weight: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Labels, their variances and chi-square, from the residuals pixel by pixel.

        One Newton step on the residuals removes the rounding of the float32 coefficients.
        The covariance is the inverse of J'WJ, as in every least-squares Cannon.
        """
        residual = offset - evaluate(self.model.powers, points).astype(np.float32) @ self.theta
        weighted = weight * residual
        chi_square = np.einsum("sp,sp->s", weighted, residual, dtype=float)
        slope, curvature = self.derivatives.of(weighted @ self.theta.T, points)
        step = 2 * np.einsum("sij,sj->si", _invert(hessians), slope)
        gain = np.einsum("si,si->s", slope, step)
        variance = np.einsum("sii->si", _invert(hessians / 2 + curvature))
        return points + step, variance, np.maximum(chi_square - gain, 0)

    def _draw_changes(
        self, flux_error: Floats, weight: Floats, ids: Ids, realisations: int, seed: int
    ) -> Floats:
        """What redrawing every pixel from its error does to each star's coefficients."""
        gain = np.where(weight > 0, -2 * weight * flux_error, 0).astype(np.float32)
        changes = np.empty((len(ids), realisations, len(self.theta)), dtype=np.float32)
        for group in blocks(len(ids), max(1, 160 // realisations)):
            noise = np.empty((len(ids[group]), realisations, gain.shape[1]), dtype=np.float32)
            for star, draws in zip(ids[group], noise, strict=True):
                stream(seed, "realisations", star).standard_normal(dtype=np.float32, out=draws)
            noise *= gain[group, None]
            summed = noise.reshape(-1, gain.shape[1]) @ self.theta.T
            changes[group] = summed.reshape(len(noise), realisations, -1)
        return changes


def _spread_out(points: Floats, count: int) -> Floats:
    """The centre, then again and again the point that is farthest from those chosen."""
    chosen = [np.zeros(points.shape[1])]
    distance = np.sum(points**2, axis=1)
    for _ in range(count - 1):
        chosen.append(points[np.argmax(distance)])
        distance = np.minimum(distance, np.sum((points - chosen[-1]) ** 2, axis=1))
    return np.array(chosen)


@compiled
def _weigh(
    flux: Floats, flux_error: Floats, mean: Floats, scatter2: Floats
) -> tuple[Floats, Floats, Ints]:
    """Flux less the mean, and weights, both zero at masked pixels; and the pixels that count."""
    offset = np.empty(flux.shape, np.float32)
    weight = np.empty(flux.shape, np.float32)
    pixels = np.zeros(len(flux), dtype=np.int64)
    for star in range(len(flux)):
        count = 0
        for pixel in range(len(mean)):
            value = flux[star, pixel] - mean[pixel]
            error = np.float64(flux_error[star, pixel])
            variance = error * error + scatter2[pixel]
            usable = (error > 0) & (variance < 1e30) & (abs(value) < 1e38)
            offset[star, pixel] = value if usable else 0.0
            weight[star, pixel] = 1 / variance if usable else 0.0
            count += usable
        pixels[star] = count
    return offset, weight, pixels


@compiled
def _invert(matrices: Floats) -> Floats:
    """Inverses of symmetric matrices, with NaN for one that is not positive definite."""
    inverses = matrices.copy()
    size = matrices.shape[1]
    for a in inverses:
        for k in range(size):
            scale = 1 / a[k, k] if a[k, k] > 0 else np.nan
            a[k, k] = 1.0
            for j in range(size):
                a[k, j] *= scale
            for i in range(size):
                if i != k:
                    factor = a[i, k]
                    a[i, k] = 0.0
                    for j in range(size):
                        a[i, j] -= factor * a[k, j]
    return inverses
