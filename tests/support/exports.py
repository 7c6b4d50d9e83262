"""A small sales database, as the folder of CSV files that its export would be."""

FILES = {
    "employees.csv": "employee_id,name,reports_to\n1,Ann,\n2,Bob,1\n3,Cy,1\n",
    "customers.csv": "customer_id,name,region,employee_id\n"
    "ALFKI,Alfreds,NULL,2\nBONAP,Bon app',Sud,3\nCACTU,Cactus,NULL,3\n",
    "products.csv": "product_id,name,price,units_on_order\n1,Chai,18.5,2\n2,Chang,19,1\n3,Tofu,23.25,3\n",
    "orders.csv": "order_id,customer_id,day\n"
    "1,ALFKI,2025-01-02\n2,ALFKI,2025-02-03\n3,BONAP,2025-02-04\n4,CACTU,2025-03-01\n",
    "order_details.csv": "order_id,product_id,quantity\n1,1,2\n1,2,1\n2,1,2\n3,3,7\n4,3,1\n",
}
MANIFEST = """\
missing: [NULL]
relationships:
  - {file: order_details.csv, type: CONTAINS, from: "order_id:Order.order_id", to: "product_id:Product.product_id"}
nodes:
  - {file: orders.csv, label: Order, key: order_id, links: ["customer_id:PLACED_BY:Customer.customer_id"]}
  - {file: customers.csv, label: Customer, key: customer_id, links: ["employee_id:SERVED_BY:Employee.employee_id"]}
  - {file: employees.csv, label: Employee, key: employee_id, links: ["reports_to:REPORTS_TO:Employee.employee_id"]}
  - {file: products.csv, label: Product, key: product_id}
"""


def write_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder


def write_exports(folder, manifest=MANIFEST, **changed):
    """Gives the manifest's path. `changed` replaces files, by their names without `.csv`."""
    files = FILES | {f"{name}.csv": text for name, text in changed.items()} | {"import.yaml": manifest}
    return write_files(folder, files) / "import.yaml"
