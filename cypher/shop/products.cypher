// tool: search_products
// description: Find products by a word in their name, cheapest first.
// version: 2
// parameters:
//   text: {type: string, description: "A word in the product's name, such as rope"}
//   limit: {type: integer, default: 10, minimum: 1, maximum: 50}
// capabilities: [product search]
// for_class: Product
// produces: [Product]
// domain: products
// supersedes: [find_product]
// examples:
//   - Do you sell tents?
// tests:
//   - {arguments: {text: CLIMBING, limit: 1}, rows: [{sku: HELM-C, name: Climbing helmet, price: 59.0}]}
//   - {arguments: {text: rope, limit: 0}, error: at least 1}
MATCH (p:Product)
WHERE toLower(p.name) CONTAINS toLower($text)
RETURN p.sku AS sku, p.name AS name, p.price AS price
ORDER BY price, sku LIMIT $limit;

// tool: find_product
// description: Find products whose name starts with a text, in the same case.
// version: 1
// parameters:
//   text: {type: string}
// capabilities: [product search]
// for_class: Product
// produces: [Product]
// domain: products
// tests:
//   - {arguments: {text: Gas}, rows: [{sku: STOVE-1, name: Gas stove}]}
MATCH (p:Product)
WHERE p.name STARTS WITH $text
RETURN p.sku AS sku, p.name AS name;

// tool: browse_category
// description: The products of one category, cheapest first, up to a price if one is given.
// parameters:
//   category: {type: string, enum: [camping, climbing, hiking]}
//   max_price: {type: float, required: false, minimum: 0}
// capabilities: [product search]
// for_class: Product
// produces: [Product]
// domain: products
// cost_per_call: 2
// examples:
//   - What hiking gear costs under 30?
// tests:
//   - {arguments: {category: hiking, max_price: 30}, rows: [{sku: LAMP-H, name: Head lamp, price: 24.0}]}
//   - {arguments: {category: hiking}, min_rows: 3}
MATCH (p:Product)
WHERE p.category = $category AND ($max_price IS NULL OR p.price <= $max_price)
RETURN p.sku AS sku, p.name AS name, p.price AS price
ORDER BY price, sku;
