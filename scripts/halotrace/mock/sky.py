"""Where the mock's stars are, how they move on the sky, and how well Gaia sees them."""

import astropy.units as u
import numpy as np
import pandas as pd
from astropy.coordinates import ICRS, CartesianDifferential, Galactocentric, SkyCoord
from astropy_healpix import lonlat_to_healpix

from halotrace.arrays import Floats, Ints

SUN_KPC = 8.122
FRAME = Galactocentric(
    galcen_distance=SUN_KPC * u.kpc,
    z_sun=20.8 * u.pc,
    galcen_v_sun=CartesianDifferential([12.9, 245.6, 7.78] * u.km / u.s),
)


def place_stars(stars: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Add ``snr``, magnitude, true astrometry and an id that encodes the position as Gaia's do."""
    size = len(stars)
    snr = 15.5 + rng.lognormal(np.log(45), 0.85, size).clip(max=700)
    grvs = 12.2 - 4.2 * np.log10(snr / 25) + rng.normal(0, 0.3, size)
    # One solar mass: gravity and temperature then fix the luminosity.
    bolometric = 4.74 + 2.5 * (stars["logg"] - 4.44) - 10 * np.log10(stars["Teff"] / 5777)
    distance = 10 ** (0.2 * (grvs - bolometric.to_numpy() + 0.6) - 2)

    # Heights fall off exponentially, within the sphere that the distance allows.
    reach = stars["height_kpc"].to_numpy() / distance
    sin_b = -reach * np.log1p(rng.random(size) * np.expm1(-1 / reach)) * rng.choice([-1, 1], size)
    longitude = rng.uniform(0, 2 * np.pi, size)
    in_plane = distance * np.sqrt(1 - sin_b**2)
    x, y = in_plane * np.cos(longitude) - SUN_KPC, in_plane * np.sin(longitude)

    cos, sin = x / np.hypot(x, y), y / np.hypot(x, y)
    v_r, v_phi, v_z = stars[["v_r", "v_phi", "v_z"]].to_numpy().T
    speed = u.km / u.s
    sky = SkyCoord(
        x=x * u.kpc,
        y=y * u.kpc,
        z=(distance * sin_b + 0.0208) * u.kpc,
        v_x=(v_r * cos + v_phi * sin) * speed,
        v_y=(v_r * sin - v_phi * cos) * speed,
        v_z=v_z * speed,
        frame=FRAME,
    ).transform_to(ICRS())
    return stars.drop(columns="height_kpc").assign(
        source_id=gaia_ids(sky.ra.deg, sky.dec.deg, rng),
        snr=snr,
        grvs_mag=grvs,
        ra=sky.ra.deg,
        dec=sky.dec.deg,
        distance=sky.distance.to_value(u.kpc),
        pmra=sky.pm_ra_cosdec.to_value(u.mas / u.yr),
        pmdec=sky.pm_dec.to_value(u.mas / u.yr),
        radial_velocity=sky.radial_velocity.to_value(speed),
    )


def gaia_ids(ra: Floats, dec: Floats, rng: np.random.Generator) -> Ints:
    """Distinct ids whose bits above the 35th are the level-12 nested HEALPix pixel."""
    pixel = lonlat_to_healpix(ra * u.deg, dec * u.deg, 2**12, order="nested")
    return np.asarray(pixel * 2**35 + rng.choice(2**35, len(ra), replace=False), dtype=np.int64)
