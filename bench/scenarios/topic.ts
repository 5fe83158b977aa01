import { race } from "../race.js";
import type { Scenario } from "../scenario.js";

export const run: Scenario = (bench) => race(bench, "rate", "topic: usage topic to facts topic");
