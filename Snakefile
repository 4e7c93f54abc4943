import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).resolve()
sys.path.insert(0, str(ROOT / "scripts"))

from halotrace.config.load import load_config
from halotrace.errors import HalotraceError
from halotrace.workflow.digest import code
from halotrace.workflow.environment import export_paths
from halotrace.workflow.plan import MOCK_TABLES, Plan

export_paths(ROOT)
try:
    plan = Plan(load_config(ROOT / "config" / "config.yaml", config))
except HalotraceError as error:
    raise WorkflowError(str(error)) from None

NEUTRON_CAPTURE_LINES = ROOT / "resources" / "lines" / "neutron_capture.csv"
STRONG_LINES = ROOT / "resources" / "lines" / "strong_lines.csv"


wildcard_constraints:
    collection="survey|training",
    part=r"\d+",
    shard=r"\d+",


include: "rules/mock.smk"
include: "rules/inputs.smk"
include: "rules/selection.smk"
include: "rules/cannon.smk"
include: "rules/catalogue.smk"
include: "rules/cannon_figures.smk"


rule validation:
    input:
        rules.cross_validate.output,
        rules.plot_validation.output,


rule labels:
    input:
        rules.flag_labels.output,


rule catalogue:
    input:
        rules.build_catalogue.output,


rule all:
    default_target: True
    input:
        rules.validation.input,
        rules.catalogue.input,
        rules.plot_coefficients.output,
        rules.plot_errors.output,
