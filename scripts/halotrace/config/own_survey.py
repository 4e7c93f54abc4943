"""The settings that adapt another survey's spectra and tables."""

from halotrace.config.section import Section


class Preparation(Section):
    pass


class Tables(Section):
    pass
