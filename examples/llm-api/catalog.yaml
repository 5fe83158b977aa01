# yaml-language-server: $schema=../../schemas/catalog.schema.json
# An LLM API. Tokens are priced by model, prompts above 200,000 tokens cost more, and batch requests cost half.
currency: USD

meters:
  input_tokens: { event: llm.request, aggregation: sum, value: input, where: { input: { lte: 200000 } } }
  long_input_tokens: { event: llm.request, aggregation: sum, value: input, where: { input: { gt: 200000 } } }
  cached_tokens: { event: llm.request, aggregation: sum, value: cached, where: { cached: { exists: true } } }
  output_tokens: { event: llm.request, aggregation: sum, value: output }

plans:
  pay_as_you_go:
    charges: &tokens
      input_tokens:
        groupBy: [model, mode]
        prices:
          - { where: { model: large, mode: batch }, price: { model: unit, unitAmount: "1.50", per: 1000000 } }
          - { where: { model: large }, price: { model: unit, unitAmount: "3.00", per: 1000000 } }
          - { where: { model: small, mode: batch }, price: { model: unit, unitAmount: "0.40", per: 1000000 } }
          - { where: { model: small }, price: { model: unit, unitAmount: "0.80", per: 1000000 } }
      long_input_tokens:
        groupBy: [model, mode]
        prices:
          - { where: { model: large, mode: batch }, price: { model: unit, unitAmount: "3.00", per: 1000000 } }
          - { where: { model: large }, price: { model: unit, unitAmount: "6.00", per: 1000000 } }
          - { where: { model: small, mode: batch }, price: { model: unit, unitAmount: "0.80", per: 1000000 } }
          - { where: { model: small }, price: { model: unit, unitAmount: "1.60", per: 1000000 } }
      cached_tokens:
        groupBy: [model, mode]
        prices:
          - { where: { model: large, mode: batch }, price: { model: unit, unitAmount: "0.15", per: 1000000 } }
          - { where: { model: large }, price: { model: unit, unitAmount: "0.30", per: 1000000 } }
          - { where: { model: small, mode: batch }, price: { model: unit, unitAmount: "0.04", per: 1000000 } }
          - { where: { model: small }, price: { model: unit, unitAmount: "0.08", per: 1000000 } }
      output_tokens:
        groupBy: [model, mode]
        prices:
          - { where: { model: large, mode: batch }, price: { model: unit, unitAmount: "7.50", per: 1000000 } }
          - { where: { model: large }, price: { model: unit, unitAmount: "15.00", per: 1000000 } }
          - { where: { model: small, mode: batch }, price: { model: unit, unitAmount: "2.00", per: 1000000 } }
          - { where: { model: small }, price: { model: unit, unitAmount: "4.00", per: 1000000 } }

  # 100 a month buys 120 of credit.
  team:
    fee: "100"
    credit: { amount: "120" }
    charges: *tokens

defaultPlan: pay_as_you_go

subscriptions:
  - { customer: acme, plan: team, start: "2025-09-01T00:00:00Z", end: "2025-10-01T00:00:00Z" }
  - { customer: birchwood-legal, plan: team, start: "2025-09-01T00:00:00Z", end: "2025-10-01T00:00:00Z" }
