// The issuers of API tokens share one form: a short prefix, and then more random characters than a name has.
import { MASK, PATH_OR_FILE, WORD_START } from './words.js';

// A token may have dots and be base64. If such a run is no token, as a path is not, a word inside it may be one.
const LONG_RUN = new RegExp(`${WORD_START}${/(?<![\\%]|%\d(?=\d))\w[\w.~+/-]{18,}[\w+/-]=*/.source}`, 'g');
const LONG_WORD = /(?<![\w-])[\w-]{20,}(?:\.[a-z]{2,5}$)?/g;
// Quick tests that a sentence, a number and a UUID fail.
const LONG_RUN_HINT = /\b[\w.~+/-]{20}/;
const MIXTURE_HINT = /[a-z][\d_-]*[A-Z]|\b(?!\d+\b)\w{20}/;

const PREFIX = /^[a-z][a-z\d]{0,11}([_.~-])/i;
const KEY_PREFIX =
  /^(?:[a-z]+[_-])?(?:[sr]k|[a-z]{0,4}(?:pat|key|api)|live|test|token|secret)(?:[_-]|(?=[\da-f]{32}))/i;
const ID_PREFIX =
  /^(?:[a-z]*id|req|request|trace|order|trade|txn?|event|msg|job|user|commit|build|docker|sha\d*|md5)[_.-]/i;

const CASE_CHANGE = /[a-z][\d_-]*[A-Z]/;
const LETTERS = /[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])/g;
const PRONOUNCEABLE =
  /^(?!.*(?:[^aeiouy]{5}|[^aeiouyhst]{4}|q[^ul]|[jvz][^aeiouy]|[^aeiouynbd][jxz]|uu|ii|yy))(?=.*[aeiouy])/i;
// Numbers, short words and separators, which names and tokens both have.
const NEUTRAL = /[\da-f]{8,}|[\dA-F]{8,}|\d{4,}|(?<![^\W_])(?:\d+|[A-Za-z][a-z]{0,2})(?![^\W_])|[\W_]/g;

/** Whether the text is this long and random: it mixes cases, and has `perSpelled` other characters for each in a word. */
function isRandom(text: string, length: number, perSpelled = 0.8): boolean {
  if (text.length < length || !CASE_CHANGE.test(text)) return false;
  const spelled = text.match(LETTERS)?.filter((word) => word.length >= 9 || PRONOUNCEABLE.test(word)) ?? [];
  const spelledLength = spelled.join('').length;
  const randomLength = text.replace(NEUTRAL, '').length - spelledLength;
  return randomLength >= length * 0.4 && randomLength > spelledLength * perSpelled;
}

/** Whether the text has a run of this length, such as hexadecimal, in which letters and digits take turns. */
function hasMixedRun(text: string, length: number): boolean {
  return !PATH_OR_FILE.test(text) && text.split(/[\W_]/).some((run) => run.length >= length && /\d\D+\d/.test(run));
}

/** The more the prefix says that this is a key, the less has to follow it. */
function isToken(word: string): boolean {
  const key = word.replace(KEY_PREFIX, '');
  if (key !== word) return isRandom(key, 16, 0.4) || hasMixedRun(key, 20);
  if (PATH_OR_FILE.test(word)) return isRandom(word, 40, 2);
  if (ID_PREFIX.test(word)) return isRandom(word, 40);
  if (isRandom(word, 32)) return true;
  const [prefix, separator] = PREFIX.exec(word) ?? [];
  if (!prefix) return false;
  // Many services write an object's id as a prefix, an underscore and some 24 random characters.
  return isRandom(word.slice(prefix.length), separator === '-' ? 20 : 28) || hasMixedRun(word, 32);
}

/** Masks API tokens, and random words without a prefix, such as a WeCom media id. */
export function maskTokens(text: string): string {
  if (!LONG_RUN_HINT.test(text) || !MIXTURE_HINT.test(text)) return text;
  const maskWord = (word: string): string => (isToken(word) ? MASK : word);
  return text.replace(LONG_RUN, (run) => (isToken(run) ? MASK : run.replace(LONG_WORD, maskWord)));
}
