export { fakeLeaseSource } from "./fake-lease-source.js";
export { fakePolicyResolver } from "./fake-policy-resolver.js";
export { outageStore } from "./outage-store.js";
export { recordSignals } from "./record-signals.js";
export { createTestClock } from "./test-clock.js";
export { startTestPipeline, type TestPipeline } from "./test-pipeline.js";
