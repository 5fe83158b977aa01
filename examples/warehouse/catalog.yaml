# yaml-language-server: $schema=../../schemas/catalog.schema.json
# A data warehouse: compute by the second with a 60-second minimum, an annual prepaid commit, and a negotiated rate.
currency: USD

meters:
  node_seconds:
    event: warehouse.run
    aggregation: weightedSum
    value: seconds
    round: { to: "1", mode: up }
    eventMinimum: "60"
    weight: nodes

plans:
  on_demand:
    charges:
      node_seconds:
        price: { model: unit, unitAmount: "3.00", per: 3600 }

  # The commit is the year's fee, and comes back as credit. Usage beyond it is billed; unused credit lapses.
  annual_commit:
    period: year
    fee: "6000"
    credit: { amount: "6000" }
    charges:
      node_seconds:
        price: { model: unit, unitAmount: "3.00", per: 3600 }

defaultPlan: on_demand

subscriptions:
  - customer: acme
    plan: annual_commit
    start: "2025-01-01T00:00:00Z"
    overrides:
      charges:
        node_seconds:
          price: { model: unit, unitAmount: "2.40", per: 3600 }
