import { PASSWORD, SECRET } from './labels.js';
import { anyOf, MASK, PATH_OR_FILE, WORD_START } from './words.js';

// The issuers of API tokens share one form: a short prefix, and then more random characters than a name has.
// After a prefix that only keys have, the rest need not look random: anything but plain words and short numbers counts.
const KEY_PREFIX = /[a-z]{2}_(?:live|test)_|(?:[a-z]{2}|[a-z]{1,8}_)pat[_-]|sk-(?=[\w-]{20})|gh[a-z]_|xox[a-z]-/;
const PLAIN_WORDS = /(?:(?:[a-z]{1,14}\d?\d?|\d{1,8})(?:[_-]|(?![\w-]))){1,12}(?![\w-])/;
const PREFIXED_KEY = new RegExp(`${anyOf(KEY_PREFIX)}(?!${PLAIN_WORDS.source})[\\w-]{10,}`);
// A cloud's access key looks like an order number, but for its first letters.
const ACCESS_KEY = /(?:AKIA|ASIA|LTAI|AKID)(?=[A-Za-z]{0,20}\d|[A-Z]{16})[A-Za-z\d]{12,}/;
const JWT = /(?<![_-])eyJ[\w-]{5,}(?:\.[\w-]*){1,3}\.?[\w-]+/;
const DATED_OR_PADDED_NUMBER = /[A-Za-z_]{1,20}[02]0\d{6,30}(?![\w-])/;
const KEY = new RegExp(`${WORD_START}(?!${DATED_OR_PADDED_NUMBER.source})${anyOf(JWT, ACCESS_KEY, PREFIXED_KEY)}`, 'g');

const OUTSIDE_SSH_FINGERPRINT = /(?<![ "]SHA256:(?=[\w+/]{43}(?![\w+/=]))[\w+/]{0,42})/;
// A token may have dots and be base64. If such a run is no token, as a path is not, a word inside it may be one.
const RUN = /(?<![\\%]|%\d(?=\d))\w[\w.~+/-]{17,}[\w+/-]=*/;
const LONG_RUN = new RegExp(WORD_START + OUTSIDE_SSH_FINGERPRINT.source + RUN.source, 'g');
const LONG_WORD = /(?<![\w-])[\w-]{19,}(?:\.[a-z]{2,5}$)?/g;
const PREFIX = /^[a-z][a-z\d]{0,11}[_.~-]/i;
const KEY_WORD = /^(?:[a-z]+[_-])?(?:[sr]k|[a-z]{0,4}(?:pat|key|api)|live|test|token|secret)(?:[_-]|(?=[\da-f]{32}))/i;
// A name that ends in a label has to stay, or its value would not be found.
const LABEL_AT_END = new RegExp(`(?:${PASSWORD}|${SECRET}|[_.-]key)=?$`, 'i');
// Ids, and Java's classes. Many services write an id as any prefix, an underscore and some 24 random characters.
const ID =
  /^(?:[a-z]*id|req|request|trace|order|trade|txn?|event|msg|job|user|commit|build|docker|sha\d*|md5)[_.-]|^(?:com|org|net|io|javax?)\.|^(?!.{32})[a-z\d]+[_~].{0,27}$/i;
const CPP_SYMBOL = /^_ZN?K?\d\d?[A-Za-z][a-z_]{2}/;

// A seam is what a name rarely has, and random characters often do: digits among letters, a letter on its own, a
// capital that starts no word, and a rare consonant with no vowel after it.
const SEAM =
  /[A-Za-z](?=\d+[A-Za-z])|\d(?=[a-z])|(?<![A-Za-z])[a-z](?![a-z])|(?<![A-Z])[A-Z](?![a-z]{2}|[A-Z]{2})|[A-Z](?=[A-Z][a-z])|[jqvzJQVZ](?![aeiou])/g;

/** Whether a text of at least this length mixes cases, and has more seams than a name. */
function isRandom(text: string, length: number): boolean {
  if (text.length < length || !/[a-z][\d_-]*[A-Z]/.test(text)) return false;
  const seams = text.replace(/[\da-f]{8,}|[\dA-F]{8,}/g, '').match(SEAM)?.length ?? 0;
  return seams * 9 > text.length + 6;
}

/** Whether a text has a run of this length in which letters and digits alternate, as in hexadecimal. */
const hasMixedRun = (text: string, length: number): boolean =>
  !PATH_OR_FILE.test(text) && text.split(/[\W_]/).some((run) => run.length >= length && /\d\D+\d/.test(run));

/** The more the prefix says that this is a key, the less has to follow it. */
function isToken(word: string): boolean {
  if (LABEL_AT_END.test(word.slice(-20)) || CPP_SYMBOL.test(word)) return false;
  const key = word.replace(KEY_WORD, '');
  if (key !== word) return isRandom(key, 16) || hasMixedRun(key, 20);
  if (PATH_OR_FILE.test(word) || ID.test(word)) return /^[\w-]{40}/.test(word) && isRandom(word, 40);
  const rest = word.replace(PREFIX, '');
  const isUnbrokenNonHash = /^(?!(?:0x)?[\da-f]+$)[a-z\d]+$/i.test(rest);
  if (rest === word) return isRandom(word, 32) || (isUnbrokenNonHash && hasMixedRun(word, 43));
  return isRandom(word, 32) || isRandom(rest, 20) || hasMixedRun(rest, isUnbrokenNonHash ? 27 : 32);
}

/** Whether a text is a single word that is not plainly a key or a URL. */
export function isHarmlessWord(text: string): boolean {
  return /^(?:[\w#/-]+|(?!www\.)[\w#.-]+)$/i.test(text) && text.search(KEY) < 0 && !isRandom(text, 40);
}

/** Masks the keys and tokens that have no label. */
export function maskTokens(text: string): string {
  const maskWord = (word: string): string => (isToken(word) ? MASK : word);
  return text.replace(KEY, MASK).replace(LONG_RUN, (run) => (isToken(run) ? MASK : run.replace(LONG_WORD, maskWord)));
}
