"""Rules of the dbt package that nothing else would notice being broken."""

import re

import yaml

from driftline import __version__
from driftline.embedded.package import list_model_files, load_models, read_text
from driftline.package_files import PACKAGE_DIRECTORY


def test_only_staging_models_read_stored_reports():
    readers = [
        name
        for name, file in list_model_files().items()
        if re.search(r"select_stored|\bthis\s*[.}]", read_text(file))
    ]
    assert readers and all(name.startswith("stg_drift__stored_") for name in readers)


def test_every_model_states_its_grain():
    assert [
        name
        for name, file in list_model_files().items()
        if not re.match('(-- |""")One row per', read_text(file))
    ] == []


def test_every_work_model_is_disabled_without_monitors():
    listed = {
        model["name"] for model in yaml.safe_load(read_text(PACKAGE_DIRECTORY / "models/work.yml"))["models"]
    }
    assert listed == {name for name, model in load_models("memory").items() if not model.is_report}


def test_the_two_halves_have_one_version():
    assert f'"{__version__}"' in read_text(PACKAGE_DIRECTORY / "macros/host.sql")
    assert yaml.safe_load(read_text(PACKAGE_DIRECTORY / "dbt_project.yml"))["version"] == __version__
