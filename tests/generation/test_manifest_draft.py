import re

import pytest

from ontology_tools.errors import DefinitionError
from ontology_tools.formats.manifest import read_manifest
from ontology_tools.generation.manifest_draft import write_draft
from tests.operations.test_import_headers import ADMIN
from tests.support.exports import FILES, write_files


@pytest.fixture
def draft(tmp_path):
    def write(files):
        write_draft(
            write_files(tmp_path / "exports", files), tmp_path / "import.yaml", {}, force=False, max_bytes=10**6
        )
        return tmp_path / "import.yaml"

    return write


def pointers(manifest):
    ends = [
        (entry, end)
        for entry in read_manifest(manifest)
        for end in [*(each.to for each in entry.links), entry.start, entry.end]
    ]
    return {f"{entry.file.stem}.{end.column} -> {end.label}" for entry, end in ends if end}


def test_keys_links_relationships_and_missing_values(draft, open_registry):
    manifest = draft(FILES)
    assert {entry.name: (entry.key, entry.missing) for entry in read_manifest(manifest)} == {
        "Customer": (("customer_id",), ("NULL",)),
        "Employee": (("employee_id",), ("NULL",)),
        "Order": (("order_id",), ("NULL",)),
        "Product": (("product_id",), ("NULL",)),
        "ORDER_DETAIL": ((), ("NULL",)),
    }
    assert pointers(manifest) == {
        "customers.employee_id -> Employee",
        "employees.reports_to -> Employee",
        "orders.customer_id -> Customer",
        "order_details.order_id -> Order",
        "order_details.product_id -> Product",
    }
    assert open_registry().import_manifest(manifest).links_added == 14


def test_a_doubt_is_a_comment_that_can_be_switched_on(draft):
    files = {"staff.csv": "id,name\n7,Ann\n8,Bob\n", "teams.csv": "id,name,manager_id,size\n1,Red,7,8\n2,Blue,8,7\n"}
    manifest = draft(files)
    assert pointers(manifest) == set()
    manifest.write_text(re.sub(r"# (- .manager_id)", r"\1", manifest.read_text()))
    assert pointers(manifest) == {"teams.manager_id -> Staff"}


def test_a_manager_of_a_team_is_not_taken_for_a_team(draft):
    files = {"staff.csv": "id,name\n1,Ann\n2,Bob\n", "teams.csv": "id,name,manager_id\n1,Red,2\n2,Blue,1\n"}
    assert pointers(draft(files)) == set()


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": 'id,day,amount\n1,01/02/2025,"1,234"\n'},
        {"a.csv": "id,seen\n1,2025-01-02\n", "b.csv": "id,seen\n1,yes\n"},
        {"a.csv": "id\n1\n", "log.csv": "amount\n1.5\n1.5\n", "broken.csv": 'id,x\n1,"open\n'},
        {"a.csv": "id,name\n1,x\n2,y\n", "b.csv": "id,a_id\n1,1\n2,9\n"},
        {"a: #1.csv": 'id,"x\nnodes: []"\n1,N/A\n', "null.csv": "no,b\n1,2\n"},
        {name: text for name, text in ADMIN.items() if name.endswith(".csv")},
    ],
    ids=["ambiguous cells", "one name of two types", "unusable files", "a dangling id", "odd names", "typed headers"],
)
def test_a_draft_imports_as_it_stands(draft, open_registry, files):
    assert open_registry().import_manifest(draft(files)).added > 0


def test_it_does_not_replace_a_file_unasked(draft):
    draft(FILES)
    with pytest.raises(DefinitionError, match="--force"):
        draft(FILES)
