/** What a path of keys leads to in a JSON value, if anything. */
export function valueAt(whole: unknown, path: (string | number)[]): unknown {
  const inside = (value: unknown, key: string | number): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key)
      ? Reflect.get(value, key)
      : undefined;
  return path.reduce(inside, whole);
}
