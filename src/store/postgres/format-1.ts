/** Spelled out here, so that nothing changed elsewhere can change this format. */
const SUMS = `calls errors cacheHits redacted inputTokens outputTokens cost unpriced durationMs
  savedCache savedCompression savedSubscription savedLocal savedTokens`.split(/\s+/);

const FACETS = '"user", model, caller, status, task, flagged';

function eachSum(clause: (column: string) => string): string {
  return SUMS.map((name) => clause(`"${name}"`)).join(', ');
}

export const FORMAT_1 = `
  create table calls (
    seq bigint generated always as identity,
    id text primary key, time float8 not null, segment integer not null,
    "user" text not null, model text not null, caller text not null, status text not null, task text not null,
    flagged smallint not null, rating smallint, bytes float8 not null,
    ${eachSum((column) => `${column} float8 not null`)},
    pieces text[] not null, text text not null, reasoning text not null, summary text not null, packed text not null
  );
  create index on calls (time, seq);
  create index on calls ("user", time, seq);
  create index on calls (segment) include (time, bytes);
  create table pieces (key text primary key, segment integer not null, json text not null);
  create index on pieces (segment);
  create table state (collection text, "user" text, key text, json text not null, primary key (collection, "user", key));
  create table cache (
    "user" text, key text, json text not null, bytes integer not null,
    "storedAt" float8 not null, "expiresAt" float8 not null, primary key ("user", key)
  );

  create table totals (
    time float8, "user" text, model text, caller text, status text, task text, flagged smallint,
    ${eachSum((column) => `${column} float8 not null`)}, primary key (time, ${FACETS})
  );
  -- Takes its rows in order, so that two gateways cannot deadlock.
  create function keep_totals() returns trigger language plpgsql set search_path from current as $$
  declare sign float8 = case tg_op when 'DELETE' then -1 else 1 end;
  begin
    insert into totals
      select floor(time / 86400000) * 86400000 as day, ${FACETS}, ${eachSum((column) => `sign * sum(${column})`)}
      from changed group by day, ${FACETS} order by day, ${FACETS}
    on conflict (time, ${FACETS}) do update
      set ${eachSum((column) => `${column} = totals.${column} + excluded.${column}`)};
    if sign < 0 then delete from totals where calls <= 0; end if;
    return null;
  end $$;
  create trigger added after insert on calls referencing new table as changed execute function keep_totals();
  create trigger removed after delete on calls referencing old table as changed execute function keep_totals()`;
