import numpy as np
import pandas as pd
import pytest

from tests.support.survey import LABELS
from tests.support.workflow import own_spectra


@pytest.mark.parametrize("copies", [1, pytest.param(25, marks=pytest.mark.acceptance)])
def test_one_inference_job_stays_under_its_limit(survey, tmp_path, copies):
    labels, flux, error = survey.training
    training = {"flux": flux, "flux_error": error, "labels": labels, "label_names": LABELS}
    many = {
        "flux": np.tile(survey.flux, (copies, 1)),
        "flux_error": np.tile(survey.error, (copies, 1)),
    }
    run = own_spectra(tmp_path, training, many)
    run.snakemake("results/cannon/shards/0-0.parquet", inference={"shards": 1})
    assert len(run.table("cannon/shards/0-0")) == copies * len(survey.flux)
    for job in ("infer_labels/0-0", "store_spectra/survey-0"):
        used = pd.read_csv(tmp_path / f"results/benchmarks/{job}.tsv", sep="\t").iloc[0]
        print(f"{job}: {used['s']:.0f} s, {used['max_rss']:.0f} MB")
        assert used["max_rss"] < 1500
