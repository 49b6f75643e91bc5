export const noteWorkflowVersion = `
-- A worker that states no version has the workflows from before they were numbered.
alter table murmur.workers add column workflow_version integer not null default 0;

update murmur.workers set wanted = '{}' where wanted is null;
alter table murmur.workers alter wanted set default '{}', alter wanted set not null;
`;
