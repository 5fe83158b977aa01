// An LLM call, metered in two dimensions and paid for from a wallet.
import { createEnforcer } from "meterline/enforcement";

const enforcer = createEnforcer({
  url: process.env.METERLINE_URL,
  apiKey: process.env.METERLINE_API_KEY,
  timeoutMs: 10_000,
});

// Put your provider's client here.
const complete = async (prompt, maxTokens) => ({ input: prompt.length / 4, output: Math.min(2000, maxTokens) });

async function ask(customer, prompt, maxTokens) {
  const outcome = await enforcer.reserveBucketsOutcome(customer, [
    { meter: "input_tokens", estimate: Buffer.byteLength(prompt) },
    { meter: "output_tokens", estimate: maxTokens },
  ]);
  if (outcome.refused()) return `refused: ${outcome.reason}`;
  const { reservation } = outcome;
  try {
    const { input, output } = await complete(prompt, maxTokens);
    await enforcer.commitBuckets(reservation, { input_tokens: input, output_tokens: output }, { model: "small" });
    return `answered, for at most $${reservation.estimatedCost}`;
  } finally {
    await enforcer.releaseBuckets(reservation);
  }
}

console.log(await ask("acme", "word".repeat(1000), 4000));
console.log(await ask("acme", "word".repeat(1000), 100_000));
await enforcer.close();
