export const claimCalls = `
-- Which worker asks for a reply. A claim counts while its worker has a row in murmur.workers.
create table murmur.claims (
  sweep integer not null,
  hash text collate "C" not null,
  worker text collate "C" not null,
  primary key (sweep, hash)
);

alter table murmur.workers
  add column lease interval not null default '8 seconds',
  add column wanted jsonb;
`;
