export const countCachedTokens = `
-- With defaults, so that an earlier release's workers go on storing replies during an upgrade.
alter table murmur.spend
  add column cached_tokens bigint not null default 0,
  add column cache_write_tokens bigint not null default 0;

do $$
declare calls regclass;
begin
  for calls in select oid from pg_class
    where relname = 'calls' and obj_description(oid, 'pg_class') = 'Projected by Murmur from its log'
  loop
    execute format('alter table %s add column if not exists cached_tokens integer', calls);
  end loop;
end $$;
`;
