"""Running Snakemake as a user does, from another directory."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tests.support.survey import ROOT

OWN_SPECTRA = ROOT / "config/examples/own-spectra.yaml"
SMALL_MOCK = {"mock": {"stars": 3100, "reference_stars": 2400}, "validation": {"folds": 3}}


@dataclass
class Run:
    folder: Path
    configs: tuple = ()
    root: Path = ROOT

    def snakemake(self, *arguments, cores=2, check=True, **settings):
        files = []
        for number, config in enumerate([*self.configs, settings or {"seed": 0}]):
            files.append(config if isinstance(config, Path) else self.folder / f"{number}.yaml")
            if isinstance(config, dict):
                files[-1].write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", cores]
        command += ["-s", self.root / "Snakefile", "-d", self.folder, "--configfile", *files]
        done = subprocess.run(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert (done.returncode == 0) == check, done.stdout[-4000:]
        return done.stdout

    def would_run(self, *targets, **settings):
        output = self.snakemake(*targets, "--dry-run", **settings)
        return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)) - {"all", *targets}

    def table(self, name):
        return pd.read_parquet(self.folder / "results" / f"{name}.parquet")

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder / "copy")
        return Run(folder / "copy", self.configs)

    def outputs(self):
        files = (self.folder / "results").rglob("*")
        return {
            file.name for file in files if file.is_file() and file.suffix not in (".log", ".tsv")
        }


def own_halo(folder, table, *configs):
    """A run of the own-halo example on this file."""
    (folder / "resources/own-halo").mkdir(parents=True)
    shutil.copyfile(table, folder / "resources/own-halo/stars.csv")
    return Run(folder, (ROOT / "config/examples/own-halo.yaml", *configs))


def own_spectra(folder, training, survey):
    """A run of the own-spectra example on these two dicts of arrays."""
    inputs = folder / "resources/own-spectra"
    inputs.mkdir(parents=True)
    np.savez(inputs / "training.npz", **training)
    np.savez(inputs / "survey.npz", **survey)
    return Run(folder, (OWN_SPECTRA,))
