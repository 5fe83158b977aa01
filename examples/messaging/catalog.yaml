# yaml-language-server: $schema=../../schemas/catalog.schema.json
# Messaging: a price a segment by country. Germany's rises on 16 September.
currency: EUR

meters:
  segments: { event: sms.sent, aggregation: sum, value: segments, default: 1 }

plans:
  standard:
    charges:
      segments:
        groupBy: [country]
        allowance: 20 # for each country; it covers the earliest messages
        prices:
          - { where: { country: DE }, price: { model: unit, unitAmount: "0.075" } }
          - { where: { country: DE }, from: "2025-09-16T00:00:00Z", price: { model: unit, unitAmount: "0.092" } }
          - { where: { country: [US, CA] }, price: { model: unit, unitAmount: "0.0079" } }
        price: { model: unit, unitAmount: "0.12" } # every other country

defaultPlan: standard
