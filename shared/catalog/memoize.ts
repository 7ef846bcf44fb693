/** Remembers what `compute` gave for up to `limit` keys. When it is full, it starts again empty. */
export function memoize<Key, Value extends NonNullable<unknown> | null>(
  limit: number,
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      if (known.size >= limit) known.clear();
      known.set(key, value);
    }
    return value;
  };
}
