export const cacheAnalyses = `
-- Derived, and safe to empty. The key is a digest of all that the result was made from.
create table murmur.analyses (
  sweep integer not null,
  key text collate "C" not null,
  -- Every sweep that it was made from, scores included. Removing one of them removes it.
  sources integer[] not null,
  time timestamptz not null default clock_timestamp(),
  -- JSON, gzipped.
  result bytea not null,
  primary key (sweep, key)
);
`;
