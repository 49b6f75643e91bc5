export const noteSweepKinds = String.raw`
alter table murmur.sweeps
  add column kind text,
  -- The name of the sweep that it forks or scores, which a fork outlives.
  add column parent text collate "C",
  add column primary_test jsonb,
  add column stops boolean not null default false;

update murmur.sweeps set
  kind = case study when 'murmur-score' then 'score' else 'design' end,
  parent = case study when 'murmur-score' then split_part(name, '.', 1) end;

with opening as (
  select sweep, readable -> 0 as defined, readable -> 1 as second
  -- Postgres reads no JSON that escapes a NUL or half a character.
  from murmur.commits, cast(regexp_replace(facts, '\\u(0000|d[89a-f][0-9a-f]{2})', '\\u0020', 'g') as json) as readable
  where (stream, seq) in (
    select -id, (select min(seq) from murmur.commits where stream = -id) from murmur.sweeps))
update murmur.sweeps set
  primary_test = (defined -> 'primary')::jsonb,
  stops = defined -> 'stop' is not null,
  kind = case second ->> 'type' when 'sweep.forked' then 'fork' else kind end,
  parent = case second ->> 'type' when 'sweep.forked' then second ->> 'parent' else parent end
from opening where sweep = id;

-- It has no default, so that an earlier release's API cannot make a score that belongs to no sweep.
alter table murmur.sweeps alter kind set not null;
`;
