/** The engine speaks of a fork in the flags of `murmur fork`, and a form has fields in their place. */
const FIELDS: [RegExp, string][] = [
  [/^episode [\w-]+: /gm, ''],
  [/^--(set|forget|reply):? /gm, ''],
  [/^--set\./gm, ''],
  [/name fewer episodes, or lower --branches/g, 'or take fewer branches'],
  [/a new --name/g, 'a new name'],
  [/without --forget/g, 'without forgetting'],
  [/; use --reply/g, '; fork from a reply instead'],
  [/^limits\.(calls|tokens|cost): /gm, 'The limit on $1 '],
];

export function inFormWords(message: string): string {
  return FIELDS.reduce((text, [flag, words]) => text.replace(flag, words), message);
}
