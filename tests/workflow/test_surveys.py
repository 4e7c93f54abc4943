"""The configs for the real archives, against loopback servers that publish the mock."""

import numpy as np
import pandas as pd
import pytest

from halotrace.spectra import read_spectra
from tests.support.archives import Archive, publish_mock, serving
from tests.support.survey import LABELS, ROOT
from tests.support.workflow import SMALL_MOCK, Run

SURVEYS = ROOT / "config/surveys.yaml"
FAULTS = {"faults": [429, "drop", 503, "corrupt"], "row_cap": 700}


def published(small_run, **options):
    archive = Archive(**options)
    publish_mock(archive, small_run.folder / "results/mock")
    return serving(archive)


def assert_same_labels(run, small_run):
    ours = run.table("cannon/labels").set_index("source_id")
    theirs = small_run.table("cannon/labels").set_index("source_id").loc[ours.index]
    assert len(ours)
    np.testing.assert_allclose(ours[LABELS], theirs[LABELS], rtol=1e-4, atol=1e-4)
    assert ours["flag_cannon"].equals(theirs["flag_cannon"])


def test_a_few_stars_with_a_saved_model_through_a_faulty_archive(small_run, tmp_path, monkeypatch):
    monkeypatch.setenv("GAIA_USER", "vera")
    monkeypatch.setenv("GAIA_PASSWORD", "flat-rotation")
    wanted = small_run.table("cannon/labels")["source_id"][:40]
    wanted.to_csv(tmp_path / "wanted.txt", index=False, header=False)
    inputs = {"only": "wanted.txt", "model": str(small_run.folder / "results/cannon/model.parquet")}
    with published(small_run, **FAULTS) as archive:
        run = Run(
            tmp_path, (SURVEYS, archive.config(), {"inputs": inputs, "inference": {"shards": 1}})
        )
        output = run.snakemake("results/catalogue/stars.fits")
    assert_same_labels(run, small_run)
    stars = run.table("catalogue/stars")
    assert stars["source_id"].equals(wanted)
    assert 0 < stars["RA"].isna().sum() <= 25
    assert len(list(tmp_path.glob("resources/downloads/rvs_dr3/*.gz"))) == 1
    assert "need about" in output
    assert archive.logins[-1] == {"username": ["vera"], "password": ["flat-rotation"]}
    assert "flat-rotation" not in output
    assert not [
        f for f in tmp_path.rglob("*") if f.is_file() and b"flat-rotation" in f.read_bytes()
    ]
    assert run.would_run("labels", archives={"client": {"attempts": 3}}) == set()


@pytest.mark.acceptance
def test_the_surveys_config_runs_whole(small_run, tmp_path):
    truth = small_run.table("mock/truth")
    members = truth["source_id"][truth["population"] == "gse"][:120]
    earlier = pd.DataFrame({"dr2_source_id": members + 7, "dr3_source_id": members})
    earlier[["dr2_source_id"]].to_csv(tmp_path / "members.csv", index=False)
    smaller = {key: SMALL_MOCK[key] for key in ("inputs", "validation", "orbits")}
    smaller |= {
        "creek": {"seeds": 1, "folds": 2, "null_catalogues": 3},
        "gaia": {"ids": {"members": "dr2"}},
    }
    smaller |= {"gse": {"members": "members.csv", "apogee": None}}
    with published(small_run, **FAULTS) as archive:
        archive.add_table(
            "gaiadr3.dr2_neighbourhood",
            earlier.assign(angular_distance=1.0, magnitude_difference=0.0),
        )
        run = Run(tmp_path, (SURVEYS, archive.config(), smaller))
        run.snakemake()
    assert run.would_run() == set()
    assert run.table("cannon/labels")["source_id"].equals(
        small_run.table("cannon/labels")["source_id"]
    )
    assert set(run.table("gse/training_set").query("role == 'member'")["source_id"]) <= set(members)
    for sample in ("apogee", "gaia_eso"):
        assert run.table(f"samples/{sample}")["source_id"].equals(
            small_run.table(f"samples/{sample}")["source_id"]
        )
    page = (tmp_path / "results/report.html").read_text()
    assert all(f"CREEK: {sample}" in page for sample in ("apogee", "gaia_eso", "gspspec", "cannon"))


@pytest.mark.acceptance
def test_the_first_real_run_trains_on_the_public_set(small_run, tmp_path):
    spectra = read_spectra(small_run.folder / "results/cannon/training_spectra.parquet")
    labels = small_run.table("cannon/training_set")
    names = np.array([f"2M{row}" for row in range(len(labels))])
    arrays = {
        "flux": spectra.flux,
        "err": spectra.flux_error,
        "wavelength_nm": spectra.wavelength / 10,
    }
    np.savez(tmp_path / "rvs_apogee.npz", **arrays, apogee_id=names)
    theirs = {
        "source_id": "gaiaedr3_source_id",
        "Teff": "teff",
        "e_Teff": "teff_err",
        "logg": "logg",
        "FeH": "fe_h",
    }
    theirs |= {"TiFe": "mg_fe", "SiFe": "si_fe", "CaFe": "ca_fe", "NiFe": "ni_fe"}
    labels[list(theirs)].rename(columns=theirs).to_parquet(tmp_path / "labels_rvs.parquet")
    with published(small_run) as archive:
        for name in ("rvs_apogee.npz", "labels_rvs.parquet"):
            archive.files[f"/files/{name}"] = (tmp_path / name).read_bytes()
        run = Run(tmp_path, (ROOT / "config/examples/first-real-run.yaml", archive.config()))
        run.snakemake(inputs={"only": 1}, validation={"folds": 2})
    stars = run.table("catalogue/stars").merge(small_run.table("mock/truth"), on="source_id")
    assert len(stars) > 500
    assert (stars["FeH_x"] - stars["FeH_y"]).abs().median() < 0.08
    assert "e_Teff" in run.table("cannon/training_set")


def test_the_check_names_every_fault_at_once(tmp_path):
    (tmp_path / "gaia.csv").write_text("source_id,ra,dec\n1,2,3\n")
    inputs = {
        "spectra": "nowhere",
        "reference": "labels.csv",
        "astrometry": "gaia.csv",
        "parent": "giants.csv",
    }
    output = Run(tmp_path).snakemake(check=False, inputs=inputs)
    for fault in (
        "nowhere",
        "Correct inputs.reference",
        "Correct inputs.parent",
        "'parallax', 'parallax_error', 'ruwe'",
    ):
        assert fault in output
    assert "Traceback" not in output


def test_the_check_stops_a_run_whose_archives_or_grids_will_fail(tmp_path):
    for name, pixels in (("training", 50), ("survey", 60)):
        flux = np.ones((5, pixels))
        np.savez(
            tmp_path / name,
            flux=flux,
            flux_error=flux,
            labels=flux[:, :40],
            label_names=[f"x{n}" for n in range(40)],
        )
    inputs = {
        "spectra": "survey.npz",
        "training_spectra": "training.npz",
        "reference": "training.npz",
    }
    inputs |= {"parent": "resources/downloads/parent.parquet"}
    with serving(Archive()) as archive:
        output = Run(tmp_path, (archive.config(),)).snakemake("labels", check=False, inputs=inputs)
    for fault in ("60 pixels", "the limit is 500", "no such table"):
        assert fault in output
    assert not (tmp_path / "results").exists()
