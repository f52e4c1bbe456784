from functools import partial

import pytest
from programs import under_assay


@pytest.fixture
def run(tmp_path):
    return partial(under_assay, tmp_path)
