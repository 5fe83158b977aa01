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
];
