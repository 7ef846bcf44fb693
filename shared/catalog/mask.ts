/** Ends any secret that has begun. Stored text never holds it. */
export const FIELD_END = '\0';

/** A quick test that is false for nearly all text in which `mask` would find nothing. */
export function mayHoldSecret(text: string): boolean {
  return text.includes('://');
}

/** The text with `***` for each URL in it. */
export function mask(text: string): string {
  return mayHoldSecret(text) ? text.replace(/[a-z]{1,32}:\/\/[!-~]+/gi, '***') : text;
}
