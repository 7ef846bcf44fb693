/**
 * A list as the value of an array parameter. pg escapes each item by itself, which took a sixth of the writer's CPU.
 * Where nothing needs escaping, JSON differs from an array literal only in its brackets.
 */
export function arrayParameter<Item extends string | number | boolean | null>(items: Item[]): string | Item[] {
  const json = JSON.stringify(items);
  return json.includes('\\') ? items : `{${json.slice(1, -1)}}`;
}
