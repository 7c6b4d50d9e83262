// tool: find_customer
// description: Find customers by a part of their name.
// parameters:
//   text: {type: string, description: A part of the customer's name}
// roles: [support]
// capabilities: [customer search]
// for_class: Customer
// produces: [Customer]
// domain: orders
// tests:
//   - {arguments: {text: tours}, rows: [{customer_id: c2, name: Sample Walking Tours}]}
MATCH (c:Customer)
WHERE toLower(c.name) CONTAINS toLower($text)
RETURN c.customer_id AS customer_id, c.name AS name
ORDER BY name;

// tool: customer_orders
// description: The orders of a customer, newest first, from a date on if one is given.
// parameters:
//   customer_id: {type: string}
//   since: {type: date, required: false}
// roles: [support]
// capabilities: [order history]
// for_class: Customer
// requires: [Customer]
// produces: [Order]
// domain: orders
// examples:
//   - What has the climbing school ordered this year?
// tests:
//   - {arguments: {customer_id: c1, since: 2025-04-01}, rows: [{order_id: 1003, placed: 2025-06-09, status: open}]}
//   - {arguments: {customer_id: c1}, min_rows: 2}
MATCH (:Customer {customer_id: $customer_id})-[:PLACED]->(o:Order)
WHERE $since IS NULL OR o.placed >= $since
RETURN o.order_id AS order_id, o.placed AS placed, o.status AS status
ORDER BY order_id DESC;

// tool: my_orders
// description: The signed-in customer's own orders, newest first.
// parameters:
//   customer_id: {type: string, bind: sub}
// roles: [customer]
// capabilities: [order history]
// for_class: Customer
// produces: [Order]
// domain: orders
// cost_per_call: 3
// tests:
//   - {context: {sub: c2}, rows: [{order_id: 1002, placed: 2025-05-17, status: shipped}]}
//   - {arguments: {customer_id: c1}, context: {sub: c2}, error: no argument}
MATCH (:Customer {customer_id: $customer_id})-[:PLACED]->(o:Order)
RETURN o.order_id AS order_id, o.placed AS placed, o.status AS status
ORDER BY order_id DESC;

// tool: order_items
// description: The products in an order, with their quantities and prices.
// parameters:
//   order_id: {type: integer}
// roles: [support]
// capabilities: [order details]
// for_class: Order
// requires: [Order]
// produces: [Product]
// domain: orders
// tests:
//   - {arguments: {order_id: 1003}, rows: [{sku: TENT-2, name: Two-person tent, quantity: 3, price: 189.0}]}
MATCH (:Order {order_id: $order_id})-[i:INCLUDES]->(p:Product)
RETURN p.sku AS sku, p.name AS name, i.quantity AS quantity, p.price AS price
ORDER BY sku;

// tool: track_order
// description: The shipment of an order, with its tracking number and the day that it is due.
// parameters:
//   order_id: {type: integer}
// roles: [support]
// capabilities: [order details]
// for_class: Order
// requires: [Order]
// produces: [Shipment]
// domain: orders
// examples:
//   - When will order 1002 arrive?
// tests:
//   - {arguments: {order_id: 1002}, rows: [{tracking: TRK-502, carrier: rail, due: 2025-05-23}]}
MATCH (:Order {order_id: $order_id})-[:SHIPPED_AS]->(s:Shipment)
RETURN s.tracking AS tracking, s.carrier AS carrier, s.due AS due;

// tool: revenue_by_category
// description: The value of all orders for each product category, the highest first.
// roles: [manager]
// capabilities: [sales reports]
// for_class: Order
// domain: orders
// cache_ttl: 60
// tests:
//   - rows:
//       - {category: camping, revenue: 606.5}
//       - {category: climbing, revenue: 604.0}
//       - {category: hiking, revenue: 182.0}
MATCH (:Order)-[i:INCLUDES]->(p:Product)
RETURN p.category AS category, sum(i.quantity * p.price) AS revenue
ORDER BY revenue DESC;
