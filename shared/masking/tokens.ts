// The issuers of API tokens share one form: a short prefix, and then more random characters than a name has.
import { anyOf, MASK, PATH_OR_FILE, WORD_START } from './words.js';

// After a prefix that only keys have, the rest need not look random: anything but plain words and short numbers counts.
const KEY_PREFIX = /(?:[a-z]{2}_(?:live|test)_|(?:[a-z]{2}|[a-z]{1,8}_)pat[_-]|sk-(?=[\w-]{20})|gh[a-z]_|xox[a-z]-)/
  .source;
const PLAIN_WORDS = /(?:(?:[a-z]{1,14}\d?\d?|\d{1,8})(?:[_-]|(?![\w-]))){1,12}(?![\w-])/.source;
const JWT = /(?<![_-])eyJ[\w-]{5,}(?:\.[\w-]*){1,3}\.?[\w-]+/;
// A cloud's access key looks like an order number, but for its first letters.
const ACCESS_KEY = /(?:AKIA|ASIA|LTAI|AKID)(?=[A-Za-z]{0,20}\d|[A-Z]{16})[A-Za-z\d]{12,}/;
const PREFIXED_KEY = new RegExp(`${KEY_PREFIX}(?!${PLAIN_WORDS})[\\w-]{10,}`);
const KEY = new RegExp(WORD_START + anyOf(JWT, ACCESS_KEY, PREFIXED_KEY), 'g');
const KEY_HINT = /_live_|_test_|pat[_-]|sk-|gh._|xox|eyJ|AKI|ASIA|LTAI/;
const maskKeys = (text: string): string => (KEY_HINT.test(text) ? text.replace(KEY, MASK) : text);

// A token may have dots and be base64. If such a run is no token, as a path is not, a word inside it may be one.
const LONG_RUN = new RegExp(`${WORD_START}${/(?<![\\%]|%\d(?=\d))\w[\w.~+/-]{18,}[\w+/-]=*/.source}`, 'g');
const LONG_WORD = /(?<![\w-])[\w-]{20,}(?:\.[a-z]{2,5}$)?/g;
// Quick tests that a sentence, a number and a UUID fail.
const LONG_RUN_HINT = /\b[\w.~+/-]{20}/;
const MIXTURE_HINT = /[a-z][\d_-]*[A-Z]|\b(?!\d+\b)\w{20}/;

const PREFIX = /^[a-z][a-z\d]{0,11}([_.~-])/i;
const KEY_WORD = /^(?:[a-z]+[_-])?(?:[sr]k|[a-z]{0,4}(?:pat|key|api)|live|test|token|secret)(?:[_-]|(?=[\da-f]{32}))/i;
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

/** Long base64 keeps changing case and spells little. It is masked even in a path, or after an id's prefix. */
function isLongBase64(word: string): boolean {
  if (!/^[\w-]{40}/.test(word)) return false;
  const spelled = word.match(/[a-z]{4,}/g)?.join('').length ?? 0;
  const caseChanges = word.match(/[a-z][A-Z]/g)?.length ?? 0;
  return /\d/.test(word) && caseChanges >= 3 && spelled * 2 < word.length;
}

/** The more the prefix says that this is a key, the less has to follow it. */
function isToken(word: string): boolean {
  const key = word.replace(KEY_WORD, '');
  if (key !== word) return isRandom(key, 16, 0.4) || hasMixedRun(key, 20);
  if (PATH_OR_FILE.test(word) || ID_PREFIX.test(word)) return false;
  if (isRandom(word, 32)) return true;
  const [prefix, separator] = PREFIX.exec(word) ?? [];
  if (!prefix) return false;
  // Many services write an object's id as a prefix, an underscore and some 24 random characters.
  return isRandom(word.slice(prefix.length), separator === '-' ? 20 : 28) || hasMixedRun(word, 32);
}

/** Masks JWTs, API tokens, and random words without a prefix, such as a WeCom media id. */
export function maskTokens(typed: string): string {
  const text = maskKeys(typed);
  if (!LONG_RUN_HINT.test(text) || !MIXTURE_HINT.test(text)) return text;
  const maskWord = (word: string): string => (isToken(word) || isLongBase64(word) ? MASK : word);
  return text.replace(LONG_RUN, (run) => (isToken(run) ? MASK : run.replace(LONG_WORD, maskWord)));
}

/** Whether a text that was sent as an id looks like one: a single word that is not plainly a key. */
export function isIdentifier(text: string): boolean {
  return /^[\w.-]+$/.test(text) && maskKeys(text) === text && !/^www\./i.test(text) && !isLongBase64(text);
}
