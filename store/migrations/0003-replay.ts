export const replay: readonly string[] = [
  `create table replay_jobs (
     id uuid primary key,
     revision int generated always as identity unique,
     request json not null,
     status text not null default 'queued',
     created_at timestamptz not null
   )`,
];
