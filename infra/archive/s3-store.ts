import { createHash } from "node:crypto";
import { Sha256 } from "@aws-crypto/sha256-js";
import { SignatureV4 } from "@smithy/signature-v4";
import type { FileStore, S3Place } from "./file-store.js";

const TIMEOUT_MS = 120_000;

/** Three calls of S3's API. Whoever uses it tries again. */
export async function s3Store({ bucket, prefix, region, endpoint, keys }: S3Place): Promise<FileStore> {
  const credentials = keys ?? (await import("@aws-sdk/credential-providers")).fromNodeProviderChain();
  const signer = new SignatureV4({ service: "s3", region, credentials, sha256: Sha256, uriEscapePath: false });
  const root = rootOf(bucket, region, endpoint);

  async function send(method: string, name: string, body?: Uint8Array): Promise<Response | undefined> {
    const url = new URL(`${root}/${(prefix + name).split("/").map(escaped).join("/")}`);
    const digestOf = (algorithm: string): Buffer =>
      createHash(algorithm)
        .update(body ?? "")
        .digest();
    // With the hash among the signed headers, the server refuses a body that was altered on its way.
    const own = { host: url.host, "x-amz-content-sha256": digestOf("sha256").toString("hex") };
    const { protocol, hostname, pathname: path } = url;
    const { headers } = await signer.sign({ method, protocol, hostname, path, headers: own });
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
    if (response.ok) return response;
    const code = /<Code>(\w+)</.exec(await response.text())?.[1];
    if (code === "NoSuchKey" && method !== "PUT") return undefined;
    throw new Error(`S3 answered ${response.status}${code ? ` ${code}` : ""} to ${method} in the bucket ${bucket}`);
  }

  return {
    put: async (name, bytes) => void (await (await send("PUT", name, bytes))?.arrayBuffer()),
    async get(name): Promise<Uint8Array | undefined> {
      const response = await send("GET", name);
      return response && new Uint8Array(await response.arrayBuffer());
    },
    remove: async (name) => void (await (await send("DELETE", name))?.arrayBuffer()),
  };
}

/** Amazon's certificate does not cover a bucket with a dot as a host name. */
function rootOf(bucket: string, region: string, endpoint: string | undefined): string {
  if (endpoint !== undefined) return `${endpoint.replace(/\/+$/, "")}/${bucket}`;
  const host = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  return bucket.includes(".") ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
}

/** As the signature wants it. */
function escaped(segment: string): string {
  return encodeURIComponent(segment).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}
