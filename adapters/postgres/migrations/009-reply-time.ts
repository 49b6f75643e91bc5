export const renameReplyTime = `
-- Only an archive reads this column. An earlier release's API knows no passages, and would archive long
-- prompts cut short; without the column it fails. Its workers never name it, and go on storing replies.
alter table murmur.replies rename time to stored_at;
`;
