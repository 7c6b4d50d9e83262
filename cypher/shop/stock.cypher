// tool: check_stock
// description: How many of a product are in stock at each warehouse.
// parameters:
//   sku: {type: string, description: "The product's SKU, such as TENT-2"}
// capabilities: [stock levels]
// for_class: Product
// requires: [Product]
// produces: [Warehouse]
// domain: stock
// examples:
//   - Is the tent available?
// tests:
//   - arguments: {sku: TENT-2}
//     rows: [{warehouse: LDS, city: Leeds, quantity: 12}, {warehouse: LYS, city: Lyon, quantity: 3}]
MATCH (:Product {sku: $sku})-[s:STOCKED_AT]->(w:Warehouse)
RETURN w.code AS warehouse, w.city AS city, s.quantity AS quantity
ORDER BY warehouse;

// tool: low_stock
// description: The products that are running low at a warehouse, the scarcest first.
// parameters:
//   below: {type: integer, default: 5, minimum: 1, description: List quantities under this}
// roles: [warehouse]
// capabilities: [stock levels]
// for_class: Product
// produces: [Product, Warehouse]
// domain: stock
// cost_per_call: 3
// tests:
//   - rows: [{sku: HELM-C, warehouse: LYS, quantity: 0}, {sku: TENT-2, warehouse: LYS, quantity: 3}]
MATCH (p:Product)-[s:STOCKED_AT]->(w:Warehouse)
WHERE s.quantity < $below
RETURN p.sku AS sku, w.code AS warehouse, s.quantity AS quantity
ORDER BY quantity, sku, warehouse;

// tool: restock
// description: Add delivered units of a product to a warehouse that stocks it, and give the new quantity.
// writes: true
// parameters:
//   sku: {type: string, description: The product's SKU}
//   warehouse: {type: string, pattern: "^[A-Z]{3}$", description: The warehouse's code}
//   units: {type: integer, minimum: 1, maximum: 1000}
// roles: [warehouse]
// capabilities: [stock changes]
// for_class: Product
// requires: [Product, Warehouse]
// domain: stock
// tests:
//   - {arguments: {sku: HELM-C, warehouse: LYS, units: 10}, rows: [{quantity: 10}]}
MATCH (:Product {sku: $sku})-[s:STOCKED_AT]->(:Warehouse {code: $warehouse})
SET s.quantity = s.quantity + $units
RETURN s.quantity AS quantity;
