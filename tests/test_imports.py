from graphlib import TopologicalSorter

import grimp
import pytest

PACKAGES = ("env", "agents", "train", "table", "cli", "configs")


@pytest.mark.parametrize("package", PACKAGES)
def test_no_module_imports_itself_through_others(package):
    """import-linter compares siblings, and so misses a circle through an `__init__.py`."""
    graph = grimp.build_graph(f"guinote_{package}", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    TopologicalSorter(imports).prepare()
