/** Where the archive's files are. A name is a relative path. */
export interface FileStore {
  /** The file is whole, and safe from a crash, when this resolves. Until then any older one of the name stands. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** Undefined where there is none. */
  get(name: string): Promise<Uint8Array | undefined>;
  /** Also what an interrupted `put` has left. There need be no such file. */
  remove(name: string): Promise<void>;
}

export type ArchivePlace = { readonly kind: "folder"; readonly path: string } | S3Place;

export interface S3Place {
  readonly kind: "s3";
  readonly bucket: string;
  /** Empty, or with a slash at its end. */
  readonly prefix: string;
  readonly region: string;
  /** Of a server other than Amazon's. */
  readonly endpoint: string | undefined;
  /** Without them, AWS's usual search finds some. */
  readonly keys: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
}

export async function openFileStore(place: ArchivePlace): Promise<FileStore> {
  if (place.kind === "s3") return (await import("./s3-store.js")).s3Store(place);
  return (await import("./folder-store.js")).folderStore(place.path);
}
