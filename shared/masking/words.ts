/** What stands where a secret was. */
export const MASK = '***';

/** Joins patterns into one that matches any of them. */
export function anyOf(...patterns: RegExp[]): string {
  return `(?:${patterns.map((pattern) => pattern.source).join('|')})`;
}

/** Where a word starts. In pasted JSON a line break is "\n", which is no part of it. Nor are "\u003e" and "%22". */
export const WORD_START = anyOf(/(?<![A-Za-z\d])|(?<=\\[nrt]|\\u00[\da-fA-F]{2}|%[0-7][\da-fA-F])/);

/** A word that starts as a path does, or ends as a file's name does. */
export const PATH_OR_FILE = /^[.~]?\/|^[a-z-]{3,}\/[a-z-]{2,}\/|^[a-z][a-z\d_.-]*\/[a-z\d_./-]*$|\.[a-z]{2,5}$/;

/** A date, a time or a quantity like "30days". */
export const DATE_OR_QUANTITY =
  /^(?:\d{2,4}[-/.]\d\d?[-/.]\d{1,4}(?:T.*)?|\d\d?:\d\d(?::\d\d)?|\d{1,5}-?(?:[a-z]{1,7}s|[KMGT]i?B))$/;

// Words that mix letters, digits and signs, and yet are plainly something else.
const KNOWN_FORMS = anyOf(
  /[A-Z]{1,6}(?:[-_]\d+)+|[A-Z]{2,6}\d{6,}(?:[A-Z]\d+)?|AH\d{5}|\d{12,}[A-Z]|89[\dA-F]{17,18}/, // order numbers, error codes, ICCIDs
  /(?:[A-Z]?[a-z\d.+_-]{2,}@)?[\w-]+(?:\.[a-z\d-]+)*\.(?:[a-z]{2,8}|[A-Z]{3,4})/, // hosts, files, e-mail addresses
  /\w+\.(?:c|cc|cpp|h|go|py|rb)\.\d+|(?:[A-Z]-)?0x[\da-f]{6,16}|\d\d\.\d+Z|[A-Z][A-Z\d_-]+[_-](?:SHA\d*|MD5)/, // in logs: source lines, addresses, seconds, ciphers
  /[a-z]+\d{0,2}(?:[_-](?:[a-z]+|v?\d\d?[a-z]{0,2}))+/, // names in code: "x86_64", "worker-12"
  /[Vv]?\d+(?:\.\d+)+(?:-[a-z]+\d*)?|(?:[Ss][Hh][Aa]|AES|[HRE]S|[Bb]ase|OAuth|oauth|utf8mb|TLSv?|HTTP|pkcs)[-\d./]+/, // standards
);
const KNOWN_FORM = new RegExp(`^${KNOWN_FORMS}$`);
const HAS_DIGIT_OR_SIGN = /[\d@#$%^&*+~]|!./;
const RANDOM_LETTERS = /^[A-Z]{14}|^[A-Za-z]{20}[a-z]*$(?<![a-z]{3}[A-Z][a-z]+)|(?:[a-z][A-Z]{1,3}[a-z]?){3}/;

/** Whether a word looks like a credential, which prose never does: letters mixed with digits or signs, or at random. */
export function looksLikeCredential(word: string): boolean {
  if (word.length < 6 || !/[a-z]/i.test(word)) return false;
  if (!HAS_DIGIT_OR_SIGN.test(word) && !RANDOM_LETTERS.test(word)) return false;
  return word.length > 100 || !(DATE_OR_QUANTITY.test(word) || KNOWN_FORM.test(word));
}

// An escape such as "\n" or "%22", or a flag, is matched first, so that it does not become a part of the next word.
const WORD =
  /\\u[\da-f]{4}|\\[nrt]|%[\da-f]{2}|(?<![\w-])-[pu]|((?![.!?&])(?:[\w\u00c0-\u024f@#$^&*+~!?.-]|%(?![\da-f]{2}))+(?<![.?])(?:[+/][\w+/]{0,100}={1,2})?)/gi;
const PIN = /^(?!20\d\d[01]\d[0-3]\d)\d{6,8}$/;
const AFTER_NAME_OR_AMOUNT = /^(?:=[^=\s]|\\*["']:|\[\d+\]:| ?元)/;
const BEFORE_ID =
  /(?:[订工]单|[单水编]号|错误码|\b(?:order|trade|invoice|pod|commit|err(?:or)?_?code|(?:request|trace|event)(?=[_ -]?id)))[_ -]?(?:编?号|no\.?|number|id)?[\s\\"':：=#]{0,8}$/i;
// What shows that a number is no PIN: it is one to call or to quote, a process's, or a count.
const BEFORE_NUMBER =
  /(?:\b(?:call|dial|ring|phone|tel|fax|hotline|helpdesk|contact|ticket|case|ref|pid|uid)(?: us| support)?(?: at| on| no\.?| number)?|电话|致电|拨打|热线|工号)[\s.:：=#]{0,3}$|\w\[$/i;
const AFTER_NUMBER = /^ ?(?:(?:bytes|ms|times|users|rows)\b|[次人条个])/;

/** Masks every word that looks like a credential, except names as in `name=value` or `name[pid]:`, amounts and ids. */
export function maskCredentials(text: string, withPins: boolean): string {
  return text.replace(WORD, (all, word = '', index: number) => {
    const isPin = withPins && PIN.test(word);
    if (word.includes(MASK) || !(isPin || looksLikeCredential(word))) return all;
    const before = text.slice(Math.max(0, index - 24), index);
    const after = text.slice(index + word.length, index + word.length + 10);
    if (isPin && (BEFORE_NUMBER.test(before) || AFTER_NUMBER.test(after))) return all;
    return AFTER_NAME_OR_AMOUNT.test(after) || BEFORE_ID.test(before) ? all : MASK;
  });
}
