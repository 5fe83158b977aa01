# yaml-language-server: $schema=../../schemas/catalog.schema.json
# Monitoring: hosts at the 99th percentile of hourly counts, so the month's 7 busiest hours are free.
currency: USD

meters:
  hosts:
    event: host.seen
    aggregation: countUnique
    unique: host
    window: hour
    rollup: percentile
    percentile: 99

plans:
  pro:
    charges:
      hosts:
        price: { model: unit, unitAmount: "18" }

defaultPlan: pro
