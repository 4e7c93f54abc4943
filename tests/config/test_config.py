import pytest
import yaml
from snakemake.utils import update_config

from halotrace.config.load import load_config
from halotrace.config.reference import config_reference, iter_settings
from halotrace.errors import ConfigError
from tests.support.survey import ROOT

DEFAULTS = ROOT / "config/config.yaml"
GRID = [[5000, 5100, 0.1]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cuts": {"max_rwue": 1}}, "cuts: 'max_rwue' .* Did you mean 'max_ruwe'"),
        ({"inferance": {}}, "Did you mean 'inference'"),
        ({"realisations": 3}, "Did you mean 'inference.realisations'"),
        ({"inference": {"realizations": 3}}, "Did you mean 'realisations'"),
        ({"inference": {"realisations": 1}}, "realisations: one is too few"),
        ({"orbits": {"realisations": 1}}, "realisations: one is too few"),
        ({"archives": {"spectra_url": "https://me:secret@host/"}}, "not 'https://...@host/'"),
        ({"preparation": {"medium": "air"}}, "only if grid is set"),
        ({"preparation": {"grid": [[4000, 9000, 0.001]]}}, "the limit is 200000"),
        (
            {"validation": {"folds": 1}, "flags": {"threshold": -1}},
            "(?s)validation.folds.*flags.thr",
        ),
        ({"cannon": {"windows": {"FeH": [[1, 2]]}}}, "Set estimator to 'plain'"),
        ({"inputs": {"spectra": "mine.npz"}}, "set reference"),
        ({"tables": {"astrometry": {"id": "row"}}}, "only the reference table can be paired"),
        ({"preparation": {"grid": GRID, "target_resolution": 5000}}, "Set resolution to"),
        ({"preparation": {"grid": GRID, "training": {"medium": "air"}}}, "inputs.training_spectra"),
        (
            {"preparation": {"grid": GRID, "resolution": 9000, "training": {"resolution": 5000}}},
            "Set target_resolution",
        ),
    ],
)
def test_bad_settings_are_refused_with_the_remedy(settings, message):
    with pytest.raises(ConfigError, match=message):
        load_config(DEFAULTS, settings)


def test_an_override_leaves_its_neighbours_alone():
    config = load_config(
        DEFAULTS, {"cuts": {"metal_rich": {"min_rvs_snr": "70"}, "max_ruwe": "null"}}
    )
    assert (config.cuts.metal_rich.min_rvs_snr, config.cuts.metal_rich.min_galah_snr) == (70, 50)
    assert config.cuts.max_ruwe is None


@pytest.mark.parametrize("nothing", [None, {}, "null"])
def test_a_mapping_or_one_of_its_entries_can_be_cleared(nothing):
    cuts = {"apogee": nothing, "gaia_eso": {"e_Teff": None}}
    config = load_config(DEFAULTS, {"halo": {"cuts": cuts}, "creek": {"train_on": nothing}})
    assert config.halo.cuts["apogee"] == {}
    assert list(config.halo.cuts["gaia_eso"]) == ["e_logg", "e_MgFe", "FeH"]
    assert config.creek.train_on == {}


def test_an_empty_section_and_snakemakes_own_key_change_nothing():
    settings = {"cuts": {}, "halo": {}, "pathvars": {"results": "elsewhere"}}
    assert load_config(DEFAULTS, settings) == load_config(DEFAULTS, {})


def test_each_setting_that_names_a_file_is_found():
    settings = {
        "inputs": {"only": "wanted.txt", "parent": "parent.csv"},
        "samples": {"mine": {"file": "mine.csv", "id": "name", "columns": {"ra": "RA"}}},
        "detection": {"synthetic": {"Nd": "nd.csv"}},
    }
    assert dict(load_config(DEFAULTS, settings).input_files()) == {
        "inputs.only": "wanted.txt",
        "inputs.parent": "parent.csv",
        "samples.mine.file": "mine.csv",
        "detection.synthetic.Nd": "nd.csv",
    }


# These examples only add to another config.
BUILDS_ON = {"own-halo-gse.yaml": "examples/own-halo.yaml", "gaia-dr4.yaml": "surveys.yaml"}
SHIPPED = [ROOT / "config/as-published.yaml", ROOT / "config/surveys.yaml"]


@pytest.mark.parametrize(
    "path", [*SHIPPED, *sorted(ROOT.glob("config/examples/*.yaml"))], ids=lambda path: path.name
)
def test_shipped_configs_are_valid_and_change_something(path):
    settings = {}
    if path.name in BUILDS_ON:
        settings = yaml.safe_load((ROOT / "config" / BUILDS_ON[path.name]).read_text())
    before = load_config(DEFAULTS, settings)
    update_config(settings, yaml.safe_load(path.read_text()))
    assert load_config(DEFAULTS, settings) != before


def test_the_reference_page_is_current_and_describes_every_key():
    assert (ROOT / "docs/configuration.md").read_text() == config_reference(DEFAULTS)
    assert [
        key for key, _, meaning in iter_settings(load_config(DEFAULTS, {})) if not meaning
    ] == []
