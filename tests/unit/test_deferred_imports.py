"""dbt's threads must not import parts of scipy at the same time."""

import ast

import pytest

from driftline.package_files import PACKAGE_DIRECTORY


def list_unguarded_imports(node, is_deferred=False):
    if isinstance(node, ast.With) and ast.unparse(node.items[0]) == "IMPORT_LOCK":
        return []
    if is_deferred and isinstance(node, ast.Import | ast.ImportFrom):
        return [ast.unparse(node)]
    is_deferred = is_deferred or isinstance(node, ast.FunctionDef)
    return [
        each for child in ast.iter_child_nodes(node) for each in list_unguarded_imports(child, is_deferred)
    ]


def test_an_import_in_a_function_is_found():
    assert list_unguarded_imports(ast.parse("import a\ndef f():\n    import b")) == ["import b"]


@pytest.mark.parametrize("package", ["steps", "runtime", "alerts", "incidents", "planning", "statistics"])
def test_every_deferred_import_holds_the_lock(package):
    files = list((PACKAGE_DIRECTORY / "src/driftline" / package).glob("*.py"))
    assert files
    assert [each for file in files for each in list_unguarded_imports(ast.parse(file.read_text()))] == []
