/** Every text among a JSON value's entries. Keys are not among them. */
export function textsIn(whole: unknown): string[] {
  // A queue, since the value's depth may not have been checked yet.
  const values = [whole];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const entry of Object.values(value)) values.push(entry);
  }
  return values.filter((value) => typeof value === 'string');
}
