// Python and PHP write Chinese in JSON as "\u5bc6", a form sends it as "%E5%AF%86", and a keyboard may give "ｐｗｄ".
const ESCAPE = /\\{1,7}u([3-9][\da-f]{3}|ff[\da-e][\da-f])|%e[3-9](?:%[89ab][\da-f]){2}/gi;
const WIDE_LETTER = /[Ａ-Ｚａ-ｚ]/g;

/** The text with Chinese in place of its escapes, and plain letters in place of full-width ones. */
export function spellOut(text: string): string {
  return text
    .replace(ESCAPE, (all, code) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : decodeURIComponent(all)))
    .replace(WIDE_LETTER, (letter) => letter.normalize('NFKC'));
}
