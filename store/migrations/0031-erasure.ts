import { audited } from "./0026-portal.js";

const NOT_ERASING = "when (current_setting('meterline.erasing', true) is distinct from 'on')";

function guard(trigger: string, table: string, statements: string, level = ""): string[] {
  return [
    `drop trigger ${trigger} on ${table}`,
    `create trigger ${trigger} before ${statements} on ${table} ${level} ${NOT_ERASING} execute function refuse_change()`,
  ];
}

/** Customers whose data has been erased. An erasure alone may change stored events and the contexts of facts. */
export const erasure: readonly string[] = [
  `create table erasures (
     customer text collate "C" primary key,
     erased_at timestamptz not null,
     -- Events dated earlier have no properties, and are never rated again.
     before_at timestamptz not null,
     -- History and the archive are still to be gone through while more have been asked for than are done.
     asked int not null default 0,
     done int not null default 0
   )`,
  "create index on erasures (customer) where done < asked",
  "alter table periods add erased boolean not null default false",
  "alter table webhook_deliveries add erased boolean not null default false",
  "create index on webhook_deliveries (status) where erased",
  ...guard("immutable", "event_blocks", "update or delete or truncate"),
  ...guard("immutable_row", "event_blocks", "update or delete", "for each row"),
  ...guard("immutable", "fact_contexts", "update or delete or truncate"),
  ...audited("erasures", {
    kind: "customer",
    id: "t.customer",
    customer: "t.customer",
    fields: { erasedAt: "act_time(t.erased_at)", erasedBefore: "act_time(t.before_at)" },
  }),
];
