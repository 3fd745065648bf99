"""The fork server imports this module, so that each dbt process inherits its imports and its caches.

Most of a short dbt command is spent parsing and compiling the same macros, and building JSON schemas.
The caches are keyed by source text, so a project's own files are still parsed. The tests of the demo, the
examples and the install routes start dbt without them.
"""

import gc
from pathlib import Path
from tempfile import TemporaryDirectory

import sklearn.ensemble  # noqa: F401
from dbt.adapters.factory import reset_adapters
from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching
from project import DbtProject

import dbt_driftline.invocation  # noqa: F401

enable_test_caching()
with TemporaryDirectory() as directory:
    DbtProject(Path(directory))
    options = ["--no-send-anonymous-usage-stats", "--log-level", "none", "--log-level-file", "none"]
    # The static parser starts a thread pool, on which a forked child would wait forever.
    options += ["--no-static-parser"]
    result = dbtRunner().invoke(["parse", *options, "--project-dir", directory, "--profiles-dir", directory])
assert result.success, result.exception
for macro in result.result.macros.values():
    template_cache.get_node_template(macro)
reset_adapters()
# Otherwise each child's garbage collector would traverse, and so copy, the inherited objects.
gc.freeze()
