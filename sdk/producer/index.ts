export type { EventInput } from "./event-input.js";
export { createProducer, type Producer, type ProducerOptions } from "./producer.js";
export { ProducerError } from "./producer-error.js";
