currency: USD
meters:
  searches: { event: search, aggregation: count }
  input_tokens: { event: llm.request, aggregation: sum, value: input }
  output_tokens: { event: llm.request, aggregation: sum, value: output }
plans:
  starter:
    billingMode: prepaid
    credit: { amount: "1" }
    charges:
      searches: { allowance: 3 }
      input_tokens: { price: { model: unit, unitAmount: "3", per: 1000000 } }
      output_tokens: { price: { model: unit, unitAmount: "15", per: 1000000 } }
defaultPlan: starter
