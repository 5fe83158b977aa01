currency: EUR
seller:
  name: Example Cloud GmbH
  taxId: DE123456789
  address: { line1: Hauptstraße 1, city: Berlin, postalCode: "10115", country: DE }
taxes:
  vat-de: { name: VAT, percent: "19" }
invoicing: { dueIn: P14D, finalize: manual }
meters:
  tokens: { event: llm.request, aggregation: sum, value: tokens }
plans:
  starter:
    fee: "20"
    charges:
      tokens:
        allowance: 1000000
        price: { model: unit, unitAmount: "3", per: 1000000 }
