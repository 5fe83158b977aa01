// A hard limit on an HTTP route.
import { createServer } from "node:http";
import { createEnforcer } from "meterline/enforcement";

const enforcer = createEnforcer({
  url: process.env.METERLINE_URL,
  apiKey: process.env.METERLINE_API_KEY,
  onOutage: "refuse",
  timeoutMs: 10_000,
});

const server = createServer(async (request, response) => {
  // Take the customer from your own authentication.
  const outcome = await enforcer.reserveOutcome(request.headers["x-customer"], "searches", 1);
  if (outcome.refused()) {
    response.writeHead(outcome.outcome === "denied" ? 429 : 503).end(outcome.reason);
    return;
  }
  try {
    const results = JSON.stringify(["the costly work"]);
    await enforcer.commit(outcome.reservation, 1);
    response.end(results);
  } finally {
    await enforcer.release(outcome.reservation);
  }
});

server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
process.once("SIGTERM", () => server.close(() => enforcer.close()));
