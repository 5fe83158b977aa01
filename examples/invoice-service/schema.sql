create schema if not exists invoice_service;

create table if not exists invoice_service.cursors (lane int primary key, cursor jsonb not null);

-- The amounts are signed. Keeping a row a fact is what lets the service undo those that a restore made void.
create table if not exists invoice_service.facts (
  lane int,
  sequence bigint,
  customer text not null,
  currency text not null,
  invoice_id uuid not null,
  billed_start timestamptz not null,
  period_id uuid not null,
  line_id uuid,
  cost numeric not null,
  credit numeric not null,
  fact_count bigint,
  primary key (lane, sequence)
);

-- An invoice is complete when it has as many facts as its periodClosed fact announced. For each line that it touches,
-- it bills the rounded new total less the rounded total before: nothing, on the line's own invoice.
create or replace view invoice_service.invoices as
with heads as (
  select invoice_id, customer, currency, billed_start, max(fact_count) = count(*) - 1 as complete,
         case when currency in ('BIF', 'CLP', 'DJF', 'GNF', 'ISK', 'JPY', 'KMF', 'KRW', 'PYG', 'RWF', 'UGX', 'UYI',
                                'VND', 'VUV', 'XAF', 'XOF', 'XPF') then 0
              when currency in ('BHD', 'IQD', 'JOD', 'KWD', 'LYD', 'OMR', 'TND') then 3
              when currency in ('CLF', 'UYW') then 4 else 2 end as places
  from invoice_service.facts group by 1, 2, 3, 4
), changes as (
  select invoice_id, sum(cost) as cost, sum(credit) as credit,
         sum(sum(cost)) over (partition by line_id order by invoice_id <> period_id, billed_start) as cost_so_far
  from invoice_service.facts where line_id is not null group by line_id, invoice_id, period_id, billed_start
)
select invoice_id as id, customer, currency, billed_start as period_start,
       round(coalesce(sum(round(cost_so_far, places) - round(cost_so_far - cost, places) - credit), 0), places) as total,
       -- An adjustment is settled only once the invoices before it are complete too.
       bool_and(complete is true) over (partition by customer, currency order by billed_start) as complete
from heads left join changes using (invoice_id)
group by invoice_id, customer, currency, billed_start, places, complete;
