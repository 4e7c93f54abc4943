import re
import subprocess
import sys

import pytest

from tests.support.survey import ROOT


@pytest.mark.parametrize("page", ["python.md", "outputs.md"])
def test_the_python_examples_run(small_run, tmp_path, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (tmp_path / "results").symlink_to(small_run.folder / "results")
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stdout, done.stderr
