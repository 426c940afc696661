"""Each type of each system goes into each column type of the others, and of its own."""

from itertools import product

import pytest

from e2e.matrix import manual
from e2e.matrix.cells import run_pair
from harness import ROOT

pytestmark = pytest.mark.optimised

SYSTEMS = ("postgres", "mysql", "mariadb", "sqlite", "orc", "parquet", "csv")


@pytest.fixture(scope="module")
def outcomes():
    """The cells of each pair of systems that has run."""
    return {}


@pytest.fixture
def cells_of(outcomes, decant, system):
    def get(source, target):
        if (source, target) not in outcomes:
            outcomes[source, target] = run_pair(decant, system(source), system(target))
        return outcomes[source, target]

    return get


@pytest.mark.parametrize("name", ["postgres", "mysql", "mariadb"])
def test_each_type_in_the_servers_catalogue_has_edge_values(system, name):
    assert system(name).catalogue() == set()


@pytest.mark.parametrize(("source", "target"), list(product(SYSTEMS, SYSTEMS)))
def test_each_value_is_exact_or_counted_or_dirty_or_refused(cells_of, source, target):
    cells = cells_of(source, target)

    faults = [f"{c.source} -> {c.target}: {fault}" for c in cells for fault in c.faults]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
    assert any(cell.is_exact for cell in cells)


def test_the_manual_has_the_tables_of_this_run(cells_of, tmp_path):
    page = (ROOT / "docs" / "type-matrix.md").read_text(encoding="utf-8")
    tables = manual.tables({pair: cells_of(*pair) for pair in product(SYSTEMS, SYSTEMS)})

    current = page.partition(tables.partition("\n")[0])[0] + tables + "\n"
    (tmp_path / "type-matrix.md").write_text(current, encoding="utf-8")
    assert page == current, f"copy {tmp_path / 'type-matrix.md'} to docs/"
