"""The settings of the halo samples and of CREEK."""

from halotrace.config.section import Section


class Halo(Section):
    pass


class Creek(Section):
    pass
