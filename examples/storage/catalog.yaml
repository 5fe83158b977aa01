# yaml-language-server: $schema=../../schemas/catalog.schema.json
# Object storage: GB-months from hourly samples, in graduated tiers.
currency: USD

meters:
  # The mean of the hours' peaks. A repeated sample adds nothing, and an hour with none counts as 0.
  gb_months: { event: storage.sample, aggregation: max, value: gb, window: hour, rollup: average }

plans:
  standard:
    charges:
      gb_months:
        price:
          model: graduated
          tiers:
            - { upTo: 1000, unitAmount: "0.025" }
            - { upTo: 5000, unitAmount: "0.02" }
            - { upTo: null, unitAmount: "0.015" }

defaultPlan: standard
