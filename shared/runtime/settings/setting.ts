import { z } from 'zod';

/** One environment variable: how it is read, its default as it would be typed, and its line in the manual. */
export interface Setting<Value = unknown> {
  schema: z.ZodType<Value, string>;
  default?: string;
  about: string;
}

/** Any text. */
export const text = z.string();

/** The items of a list that commas separate. */
export const list = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

/** A whole number within bounds. */
export const integer = (min: number, max: number): z.ZodType<number, string> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number().min(min, error).max(max, error));
};

/** One of a few words. */
export const oneOf = <const T extends readonly string[]>(values: T): z.ZodType<T[number], string> =>
  z.enum(values, `must be one of ${values.join(', ')}`);
