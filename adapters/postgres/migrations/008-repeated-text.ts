export const storeTextOnce = `
-- Part of the log. A corpus is its passages in order, and "start" counts UTF-16 units.
create table murmur.passages (
  sweep integer not null,
  corpus uuid not null,
  start integer not null,
  text text not null,
  primary key (sweep, corpus, start)
);

-- Pairs of start and end in the corpus, which stand for a long "suffix".
alter table murmur.replies add column corpus uuid, add column spans integer[];

-- Long "facts" are empty, and here under Brotli. "bytes" is their length before that.
alter table murmur.commits add column packed bytea, add column bytes integer;
alter table murmur.commits alter column packed set storage external;
`;
