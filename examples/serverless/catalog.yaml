# yaml-language-server: $schema=../../schemas/catalog.schema.json
# Serverless functions: requests, and GB-seconds with each run rounded up to the millisecond. Both have a free tier.
currency: USD

meters:
  requests: { event: function.run, aggregation: count }
  gb_seconds:
    event: function.run
    aggregation: weightedSum
    value: duration_ms
    round: { to: "1", mode: up }
    weight: memory_gb
    multiplier: "0.001" # milliseconds to seconds

plans:
  on_demand:
    charges:
      requests:
        allowance: 100
        price: { model: unit, unitAmount: "0.20", per: 1000 }
      gb_seconds:
        allowance: 10000
        price: { model: unit, unitAmount: "0.0000166667" }

defaultPlan: on_demand
