import { expect, it } from "vitest";
import { Buckets } from "../../domain/series/index.js";
import { formatInstant, parseInstant } from "../../domain/values/index.js";

it.each([
  ["Asia/Kolkata", "hour", "2026-03-01T10:29:59Z", "2026-03-01T09:30:00Z", "2026-03-01T10:30:00Z"],
  ["Asia/Kathmandu", "hour", "2026-03-01T10:15:00Z", "2026-03-01T10:15:00Z", "2026-03-01T11:15:00Z"],
  ["Asia/Kathmandu", "month", "2026-02-28T18:15:00Z", "2026-02-28T18:15:00Z", "2026-03-31T18:15:00Z"],
  // 01:30 comes twice, in a day of 25 hours.
  ["America/New_York", "hour", "2026-11-01T05:30:00Z", "2026-11-01T05:00:00Z", "2026-11-01T06:00:00Z"],
  ["America/New_York", "hour", "2026-11-01T06:30:00Z", "2026-11-01T06:00:00Z", "2026-11-01T07:00:00Z"],
  ["America/New_York", "day", "2026-11-01T12:00:00Z", "2026-11-01T04:00:00Z", "2026-11-02T05:00:00Z"],
  ["America/New_York", "day", "2026-03-08T12:00:00Z", "2026-03-08T05:00:00Z", "2026-03-09T04:00:00Z"],
  // The clocks go from 02:00 to 02:30.
  ["Australia/Lord_Howe", "hour", "2026-10-03T15:30:00Z", "2026-10-03T15:30:00Z", "2026-10-03T16:00:00Z"],
  // The day has no midnight.
  ["America/Santiago", "day", "2026-09-06T12:00:00Z", "2026-09-06T04:00:00Z", "2026-09-07T03:00:00Z"],
  // The clocks went back from 00:01 to 23:01.
  ["America/St_Johns", "day", "2010-11-07T03:00:00Z", "2010-11-07T02:30:00Z", "2010-11-08T03:30:00Z"],
] as const)("in %s, the %s of %s runs from %s to %s", (zone, unit, time, from, to) => {
  const { fromUs, toUs } = new Buckets(zone, unit).at(parseInstant(time));
  expect([formatInstant(fromUs), formatInstant(toUs)]).toEqual([from, to]);
});

it.each(["Pacific/Chatham", "Australia/Lord_Howe", "Europe/Budapest"])("a year's hours in %s leave no gap", (zone) => {
  const hours = new Buckets(zone, "hour");
  const edges = hours.edgesIn({ fromUs: parseInstant("2026-01-01"), toUs: parseInstant("2027-01-01") }).slice(1, -1);
  expect(edges.length).toBeGreaterThanOrEqual(8759);
  // Backwards, so that nothing follows from the bucket before.
  expect(edges.toReversed().filter((us) => hours.at(us).fromUs !== us || hours.at(us - 1).toUs !== us)).toEqual([]);
});
