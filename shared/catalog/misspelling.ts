import { InvalidEventError } from '../contract/errors.js';
import { END, inAnyCase } from './field-schemas.js';

/** No longer key is taken for a misspelling. */
export const MAX_KEY_LENGTH = 64;

/** Whether a key looks like a field's name. Only such a key can be a misspelt one, and is safe to quote in a reason. */
export const isQuotable = (key: string): boolean => key.length <= MAX_KEY_LENGTH && /^[\w .-]+$/.test(key);

// Shorter names that differ in one letter are often different words, like "roles" and "rules".
const MIN_LENGTH_FOR_TYPOS = 8;

/** A name without its style: `account_ids`, `AccountIDs`, `accountIdList`, `account_id` and `accounts` are the same. */
function stemOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[_ .-]/g, '')
    .replace(/^is|(?:ids|names|s|list)$/g, (affix) => (affix === 'ids' ? 'id' : ''));
}

/** Whether one letter was added, dropped or changed, or two neighbours were swapped. */
function differsByTypo(one: string, other: string): boolean {
  let index = 0;
  while (index < one.length && one[index] === other[index]) index++;
  const [rest, otherRest] = [one.slice(index), other.slice(index)];
  return (
    rest.slice(1) === otherRest ||
    rest === otherRest.slice(1) ||
    rest.slice(1) === otherRest.slice(1) ||
    `${rest[1]}${rest[0]}${rest.slice(2)}` === otherRest
  );
}

/** Whether a key that no field declares was probably meant to be the field `name`. */
export function isMisspelling(key: string, name: string): boolean {
  if (!isQuotable(key)) return false;
  const [stem, wanted] = [stemOf(key), stemOf(name)];
  if (stem === wanted || (name.endsWith('ids') && key.endsWith('s') && `${stem}id` === wanted)) return true;
  return wanted.length >= MIN_LENGTH_FOR_TYPOS && differsByTypo(stem, wanted);
}

/** The pattern of the keys that are `name` in another style, for a JSON Schema. Typing errors are not among them. */
export function stylesOf(name: string): string {
  const gap = '[_ .-]*';
  const optional = (...words: string[]): string =>
    `(?:(?:${words.map((word) => inAnyCase(word, gap)).join('|')})${gap})?`;
  return `^${gap}${optional('is')}${inAnyCase(stemOf(name), gap)}${gap}${optional('s', 'names', 'list')}${END}`;
}

/** The reason for an event in which a misspelt key would change who is reached. */
export function misspelt(key: string, name: string): InvalidEventError {
  return new InvalidEventError(`data.${key} is not a field; spell it ${name}, which decides who is reached.`);
}
