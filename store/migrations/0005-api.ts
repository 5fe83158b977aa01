/** Who may call the API, and what it has answered to each `Idempotency-Key`. */
export const api: readonly string[] = [
  `create table api_keys (
     id uuid primary key default gen_random_uuid(),
     hash text not null unique,
     prefix text not null,
     name text not null,
     scopes jsonb not null,
     created_at timestamptz not null,
     revoked_at timestamptz
   )`,

  `create table idempotency_keys (
     key text collate "C" primary key,
     input_hash text not null,
     created_at timestamptz not null,
     result json
   )`,

  // Listing the few events that need attention must not read past millions of duplicates.
  `create index on verdicts (status, lane, "offset") where status in ('rejected', 'unrated')`,
];
