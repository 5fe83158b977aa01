import { describe, expect, it } from "vitest";
import { readConfig } from "../../infra/config/config.js";

describe("the archive's settings", () => {
  const settingsOf = (env: Record<string, string>) => readConfig(env, undefined).archive;
  const KEYS = { AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b" };

  it("are off by default, and name a folder or a bucket", () => {
    expect(settingsOf({ AWS_ENDPOINT_URL: "of another program" })).toBeUndefined();
    expect(settingsOf({ METERLINE_ARCHIVE_URL: "file:///var/my%20archive", METERLINE_RETENTION: "P13M" })).toEqual({
      retention: "P13M",
      place: { kind: "folder", path: "/var/my archive" },
    });
    expect(settingsOf({ METERLINE_ARCHIVE_URL: "s3://bills/a/b/", AWS_REGION: "eu-west-1", ...KEYS })).toMatchObject({
      retention: undefined,
      place: { kind: "s3", bucket: "bills", prefix: "a/b/", region: "eu-west-1", keys: { accessKeyId: "a" } },
    });
  });

  it.each([
    [{ METERLINE_RETENTION: "P90D" }, /needs METERLINE_ARCHIVE_URL/],
    [{ METERLINE_RETENTION: "90", METERLINE_ARCHIVE_URL: "file:///a" }, /ISO 8601 duration/],
    [{ METERLINE_RETENTION: "-P1D", METERLINE_ARCHIVE_URL: "file:///a" }, /ISO 8601 duration/],
    [{ METERLINE_ARCHIVE_URL: "file://relative/path" }, /file:\/\/\/ABSOLUTE/],
    [{ METERLINE_ARCHIVE_URL: "/var/archive" }, /file:\/\/\/ABSOLUTE/],
    [{ METERLINE_ARCHIVE_URL: "s3://bills/../other" }, /s3:\/\/BUCKET/],
    [{ METERLINE_ARCHIVE_URL: "s3://bills" }, /needs AWS_REGION/],
    [{ METERLINE_ARCHIVE_URL: "s3://bills", AWS_REGION: "eu-west-1", AWS_ACCESS_KEY_ID: "a" }, /or neither/],
    [{ METERLINE_ARCHIVE_URL: "s3://bills", AWS_ENDPOINT_URL_S3: "http://127.0.0.1:1" }, /needs AWS_ACCESS_KEY_ID/],
  ])("refuse %j", (env, message) => {
    expect(() => settingsOf(env)).toThrow(message);
  });
});
