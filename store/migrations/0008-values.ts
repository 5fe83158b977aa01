/**
 * The rules of domain/values in SQL, for reconciliation. The `language sql` functions are inlined into a query and
 * answer the common cases; the `plpgsql` ones take the rest.
 */
export const values: readonly string[] = [
  `create function divide_half_even(dividend numeric, divisor numeric) returns numeric
   language plpgsql immutable strict parallel safe as $$
   declare
     scaled numeric := abs(dividend) * 1e18;
     quotient numeric := div(scaled, divisor);
     twice_rest numeric := (scaled - quotient * divisor) * 2;
   begin
     if twice_rest > divisor or (twice_rest = divisor and mod(quotient, 2) = 1) then quotient := quotient + 1; end if;
     return trim_scale(sign(dividend) * quotient * 1e-18);
   end $$`,

  String.raw`create function parse_decimal(numeral text) returns numeric
   language plpgsql immutable strict parallel safe as $$
   declare
     part text[] := regexp_match(
       btrim(numeral, U&' \0009\000A\000B\000C\000D\00A0\1680\2000\2001\2002\2003\2004\2005\2006\2007\2008\2009\200A'
                   || U&'\2028\2029\202F\205F\3000\FEFF'),
       '^([+-]?)([0-9]*)(?:[.]([0-9]*))?(?:[eE]([+-]?)0*([0-9]+))?$');
     digits text := part[2] || coalesce(part[3], '');
     whole_digits numeric;
   begin
     if digits is null or digits = '' then return null; end if;
     digits := ltrim(digits, '0');
     whole_digits := length(digits) - coalesce(length(part[3]), 0) + coalesce((part[4] || left(part[5], 30))::numeric, 0);
     if digits = '' or whole_digits < -18 then return 0; end if;
     if whole_digits > 20 then return null; end if;
     -- Past the digits that can be kept, it matters only whether any is not 0.
     digits := left(digits, 40) || case when rtrim(substr(digits, 41), '0') = '' then '' else '1' end;
     return divide_half_even((part[1] || '0.' || digits || 'e' || whole_digits)::numeric, 1);
   end $$`,

  `create function number_of(value jsonb) returns numeric language sql immutable parallel safe as $$
     select case jsonb_typeof(value)
       when 'number' then
         case when scale(value::numeric) <= 18 and abs(value::numeric) < 1e20 then value::numeric
              else parse_decimal(value #>> '{}') end
       when 'string' then
         case when octet_length(value #>> '{}') <= 20 and value #>> '{}' ~ '^-?[0-9]+([.][0-9]+)?$'
              then (value #>> '{}')::numeric else parse_decimal(value #>> '{}') end
     end $$`,

  // JavaScript puts the keys that could index an array first, and sorts the others by UTF-16 code unit.
  String.raw`create function canonical_text(value jsonb) returns text language plpgsql immutable strict parallel safe as $$
   declare digits text;
   begin
     case jsonb_typeof(value)
     when 'array' then
       return '[' || coalesce((
         select string_agg(coalesce(to_json(canonical_text(item))::text, 'null'), ',' order by place)
         from jsonb_array_elements(value) with ordinality as items(item, place)), '') || ']';
     when 'object' then
       return '{' || coalesce((
         select string_agg(to_json(name)::text || ':' || to_json(canonical_text(item))::text, ',' order by
           case when name ~ '^(0|[1-9][0-9]{0,9})$' then nullif(least(name::bigint, 4294967295), 4294967295) end,
           regexp_replace(name, '([\uE000-\uFFFF])', chr(1114111) || '\1', 'g') collate "C")
         from jsonb_each(value) as members(name, item) where item <> 'null'), '') || '}';
     when 'number' then
       if abs(value::numeric) < 1e21 then return divide_half_even(value::numeric, 1)::text; end if;
       digits := trunc(abs(value::numeric))::text;
       return case when value::numeric < 0 then '-' else '' end
         || rtrim(left(digits, 1) || '.' || substr(digits, 2), '0.') || 'e+' || length(digits) - 1;
     else
       return value #>> '{}';
     end case;
   end $$`,

  `create function text_of(value jsonb) returns text language sql immutable parallel safe as $$
     select case
       when jsonb_typeof(value) in ('string', 'boolean', 'null') then value #>> '{}'
       when jsonb_typeof(value) <> 'number' then canonical_text(value)
       when scale(value::numeric) = 0 and abs(value::numeric) < 1e21 then value #>> '{}'
       else canonical_text(value)
     end $$`,
];
