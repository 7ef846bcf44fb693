/** What stands where a secret was. */
export const MASK = '***';

/** Joins patterns into one that matches any of them. */
export function anyOf(...patterns: RegExp[]): string {
  return `(?:${patterns.map((pattern) => pattern.source).join('|')})`;
}

const DATE_OR_QUANTITY =
  /^(?:\d{2,4}[-/.]\d\d?[-/.]\d{1,4}(?:T.*)?|\d\d?:\d\d(?::\d\d)?|\d{1,5}-?(?:[a-z]{1,7}s|[KMGT]i?B))$/;

/** Whether a word is a date, a time or a quantity like "30days". */
export function isDateOrQuantity(word: string): boolean {
  return DATE_OR_QUANTITY.test(word);
}

// Words that mix letters, digits and signs, and yet are plainly something else.
const KNOWN_FORM = new RegExp(
  `^${anyOf(
    /[A-Z]{1,6}(?:[-_]\d+)+|[A-Z]{2,6}\d{8,}|\d{12,}[A-Z]/, // order numbers, error codes and ICCIDs
    /(?:[a-z\d._-]+@)?[a-z\d_-]+(?:\.[a-z\d-]+)*\.[a-z]{2,8}|[a-z-]+-\d\d?/, // hosts, files and e-mail addresses
    /(?:v|[Ss][Hh][Aa]|AES|[HRE]S|[Bb]ase|OAuth|oauth|utf8mb|TLSv)[-\d.]+/, // versions and algorithms
  )}$`,
);
const HAS_DIGIT_OR_SIGN = /[\d@#$%^&*+~]|!./;
const RANDOM_LETTERS = /^[A-Z]{14}|^[A-Za-z]{20}[a-z]*$(?<![a-z]{3}[A-Z][a-z]+)|(?:[a-z][A-Z]{1,3}[a-z]?){3}/;

/** Whether a word looks like a credential, which prose never does: letters mixed with digits or signs, or at random. */
export function looksLikeCredential(word: string): boolean {
  if (word.length < 6 || !/[a-z]/i.test(word)) return false;
  if (!HAS_DIGIT_OR_SIGN.test(word) && !RANDOM_LETTERS.test(word)) return false;
  return word.length > 100 || !(isDateOrQuantity(word) || KNOWN_FORM.test(word));
}

const ORDER_LABEL =
  /(?:订单|单号|流水号|(?<![a-z])(?:order|trade)|Order|Trade|(?<![A-Z])(?:ORDER|TRADE))[_ ]?(?:编?号|[Nn][Oo]\.?|[Nn]umber|NUMBER|[Ii][Dd])?[\s\\"'“:：=#为是]{0,8}$/;

/** Whether the word at an index is announced as an order number. */
export function isOrderNumber(text: string, index: number): boolean {
  return ORDER_LABEL.test(text.slice(Math.max(0, index - 24), index));
}

// An escape such as "\n" or "%22" is matched first, so that it does not become a part of the next word.
const WORD =
  /\\u[\da-f]{4}|\\[nrt]|%[\da-f]{2}|(?<![\w-])-[pu]|((?![.!])(?:[\w@#$^&*+~!.-]|%(?![\da-f]{2}))+(?<![.!])(?:[+/][\w+/]{0,100}={1,2})?)/gi;
const NAME_BEFORE_VALUE = /^(?:=[^=\s]|\\*["']:)/;

/** Masks every word that looks like a credential, except the names in `name=value` and in JSON. */
export function maskCredentials(text: string): string {
  return text.replace(WORD, (all, word: string | undefined, index: number) => {
    if (word === undefined || word.includes(MASK) || !looksLikeCredential(word)) return all;
    const isName = NAME_BEFORE_VALUE.test(text.slice(index + all.length, index + all.length + 10));
    return isName || isOrderNumber(text, index) ? all : MASK;
  });
}
