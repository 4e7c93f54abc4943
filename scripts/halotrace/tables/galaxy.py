"""The Galaxy in which a sample's orbits were computed."""

from halotrace.arrays import unflatten
from halotrace.orbits.frames import solar_frame
from halotrace.orbits.potential import Potential
from halotrace.orbits.quantities import Galaxy
from halotrace.tables.arrays import read_arrays
from halotrace.tables.files import PathLike
from halotrace.tables.parquet import read_metadata


def read_galaxy(potential: PathLike, stars: PathLike) -> Galaxy:
    """With the solar frame and engine that the file ``stars`` records. It integrates nothing."""
    about = read_metadata(stars)
    engine = about["settings"]["compute_orbits"]["engine"]
    table = unflatten(Potential, read_arrays(potential)[0])
    return Galaxy(table, solar_frame(**about["orbits"]["sun"]), engine, 0)
