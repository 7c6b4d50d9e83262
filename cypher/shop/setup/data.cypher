// A made-up outdoor shop. Its customers are companies.
CREATE
  (tent:Product {sku: 'TENT-2', name: 'Two-person tent', category: 'camping', price: 189.0}),
  (bag:Product {sku: 'BAG-D', name: 'Down sleeping bag', category: 'camping', price: 140.0}),
  (stove:Product {sku: 'STOVE-1', name: 'Gas stove', category: 'camping', price: 39.5}),
  (rope:Product {sku: 'ROPE-60', name: 'Climbing rope, 60 m', category: 'climbing', price: 125.0}),
  (helmet:Product {sku: 'HELM-C', name: 'Climbing helmet', category: 'climbing', price: 59.0}),
  (boots:Product {sku: 'BOOT-L', name: 'Leather walking boots', category: 'hiking', price: 160.0}),
  (poles:Product {sku: 'POLE-2', name: 'Walking poles', category: 'hiking', price: 45.5}),
  (lamp:Product {sku: 'LAMP-H', name: 'Head lamp', category: 'hiking', price: 24.0})

CREATE
  (leeds:Warehouse {code: 'LDS', city: 'Leeds'}),
  (lyon:Warehouse {code: 'LYS', city: 'Lyon'}),
  (tent)-[:STOCKED_AT {quantity: 12}]->(leeds), (tent)-[:STOCKED_AT {quantity: 3}]->(lyon),
  (bag)-[:STOCKED_AT {quantity: 20}]->(leeds), (stove)-[:STOCKED_AT {quantity: 45}]->(leeds),
  (rope)-[:STOCKED_AT {quantity: 8}]->(lyon), (helmet)-[:STOCKED_AT {quantity: 0}]->(lyon),
  (boots)-[:STOCKED_AT {quantity: 16}]->(leeds), (poles)-[:STOCKED_AT {quantity: 30}]->(lyon),
  (lamp)-[:STOCKED_AT {quantity: 60}]->(leeds)

CREATE
  (school:Customer {customer_id: 'c1', name: 'Example Climbing School'}),
  (tours:Customer {customer_id: 'c2', name: 'Sample Walking Tours'}),
  (school)-[:PLACED]->(o1:Order {order_id: 1001, placed: date('2025-03-02'), status: 'delivered'}),
  (tours)-[:PLACED]->(o2:Order {order_id: 1002, placed: date('2025-05-17'), status: 'shipped'}),
  (school)-[:PLACED]->(o3:Order {order_id: 1003, placed: date('2025-06-09'), status: 'open'}),
  (o1)-[:INCLUDES {quantity: 2}]->(rope), (o1)-[:INCLUDES {quantity: 6}]->(helmet),
  (o2)-[:INCLUDES {quantity: 4}]->(poles), (o2)-[:INCLUDES {quantity: 1}]->(stove),
  (o3)-[:INCLUDES {quantity: 3}]->(tent),
  (o1)-[:SHIPPED_AS]->(:Shipment {tracking: 'TRK-501', carrier: 'road', due: date('2025-03-06')}),
  (o2)-[:SHIPPED_AS]->(:Shipment {tracking: 'TRK-502', carrier: 'rail', due: date('2025-05-23')});
