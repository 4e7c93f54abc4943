import pytest
import yaml

from halotrace.config.load import load_config
from halotrace.config.reference import config_reference, iter_settings
from halotrace.errors import ConfigError
from tests.support.survey import ROOT

DEFAULTS = ROOT / "config/config.yaml"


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


@pytest.mark.parametrize(
    "path",
    [
        ROOT / "config/as-published.yaml",
        ROOT / "config/surveys.yaml",
        *sorted(ROOT.glob("config/examples/*[!e].yaml")),
    ],
)
def test_shipped_configs_are_valid_and_change_something(path):
    assert load_config(DEFAULTS, yaml.safe_load(path.read_text())) != load_config(DEFAULTS, {})


def test_the_reference_page_is_current_and_describes_every_key():
    assert (ROOT / "docs/configuration.md").read_text() == config_reference(DEFAULTS)
    assert [
        key for key, _, meaning in iter_settings(load_config(DEFAULTS, {})) if not meaning
    ] == []
