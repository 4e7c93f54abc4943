"""A few dozen linear features of a spectrum that hold what it says about the labels."""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter1d

from halotrace.arrays import Floats
from halotrace.cannon.calibrated.cleaning import principal_components, star_weights

MIN_COMPONENTS, MAX_COMPONENTS = 12, 60
_STRONG = 6


@dataclass(frozen=True, eq=False)
class Compression:
    """``basis`` is (features, pixels). A star's features have ``noise`` times its variance."""

    basis: Floats
    noise: Floats

    def features(self, spectra: Floats) -> Floats:
        return np.asarray(spectra @ self.basis.T, dtype=float)


def fit_compression(
    points: Floats, spectra: Floats, variance: Floats, correlation: Floats
) -> tuple[Compression, Floats]:
    """The principal components and a filter for each label; and the training stars' features."""
    weight = star_weights(variance)
    stars, pixels = spectra.shape
    count = min(MAX_COMPONENTS, stars // 4, pixels * 2 // 3)
    basis = principal_components(spectra, weight, count)
    features = spectra @ basis.T
    # Components of pure noise only fit the training stars. Marchenko and Pastur give their limit.
    power = np.diag(noise_covariance(basis, correlation)) * (weight @ variance)
    real = weight @ features**2 > power * noise_edge(pixels, weight, correlation)
    kept = max(MIN_COMPONENTS, np.flatnonzero(real).max(initial=0) + 1)
    if pixels > 5 * MAX_COMPONENTS:
        basis = basis[:kept]
        features = features[:, :kept]
    if pixels - len(basis) > 2 * points.shape[1] + 1 and stars > 3 * (points.shape[1] + 6):
        filters, outputs = _label_filters(points, spectra, weight, basis, features)
        basis = np.vstack([basis, filters])
        features = np.hstack([features, outputs])
    return Compression(basis, noise_covariance(basis, correlation)), features.astype(float)


def noise_edge(pixels: int, weight: Floats, correlation: Floats) -> float:
    """The most by which a principal component of pure noise exceeds the noise's own variance."""
    ratio = pixels / (2 * correlation.sum() - 1) * np.sum(weight**2)
    return float((1 + np.sqrt(ratio)) ** 2)


def noise_covariance(basis: Floats, correlation: Floats) -> Floats:
    """Of the features that the rows of ``basis`` take from noise of unit variance."""
    size = 2 * basis.shape[1]
    # A correlation that was cut off can have negative power, which no noise has.
    power = np.maximum(2 * fft.rfft(correlation, size).real - 1, 0.02)
    noise = fft.irfft(fft.rfft(basis.astype(float), size) * power)[:, : size // 2] @ basis.T
    return np.asarray(noise + noise.T) / 2


def _label_filters(
    points: Floats, spectra: Floats, weight: Floats, basis: Floats, scores: Floats
) -> tuple[Floats, Floats]:
    """Filters for lines too weak to reach the principal components, and their outputs.

    A filter is the regression of each pixel on a label, kept where it stands out from its own
    noise. A training star's output leaves out that star's own part in the regression, so that
    it behaves like a new star's.
    """
    strong = scores[:, :_STRONG]
    labels = slice(1, 1 + points.shape[1])
    bends = np.hstack([strong[:, :3] ** 2, strong[:, :1] * strong[:, 1:3]])
    design = np.column_stack([np.ones(len(points)), points, bends / bends.std(axis=0)])
    solver = np.linalg.solve(design.T * weight @ design, design.T * weight).astype(np.float32)
    leverage = np.minimum(np.einsum("sk,ks->s", design, solver), 0.9)
    weak = spectra - strong @ basis[:_STRONG]
    slopes = solver @ weak
    residual = weak - design.astype(np.float32) @ slopes
    squares = residual**2 + 1e-30
    noise = solver[labels] ** 2 @ squares / (1 - leverage.mean())
    significance = gaussian_filter1d(slopes[labels] ** 2 / noise, 1.5, axis=1)
    scatter = weight @ squares
    gain = (np.maximum(1 - 3 / np.maximum(significance, 1), 0) + 0.05) / np.maximum(
        scatter, 0.1 * np.median(scatter)
    )
    gain /= np.linalg.norm(gain * slopes[labels], axis=1, keepdims=True)
    filters = gain * slopes[labels]
    filters = (filters - filters @ basis.T @ basis).astype(np.float32)
    own = (
        solver[labels].T
        / (1 - leverage[:, None])
        * ((residual * (spectra - scores @ basis)) @ gain.T.astype(np.float32))
    )
    return filters, spectra @ filters.T - own
