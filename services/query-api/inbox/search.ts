// PostgreSQL knows letter case only as far as the database's locale does, which in C and SQL_ASCII is A to Z. So a word
// becomes a regular expression that spells out each letter's forms. It has no brackets, so it also holds for bytes.

/** No letter beyond this has a case. */
const LAST_CASED_CODE_POINT = 0x1ffff;

/** The one form that all cases of some text have. "ß" is "ss", and the four Turkish i's are one. */
function fold(text: string): string {
  return [...text]
    .map((letter) => letter.toLowerCase().toUpperCase().toLowerCase())
    .join('')
    .replaceAll('i\u0307', 'i');
}

/** The letters that have a case, by their folded form, and a pattern that cuts folded text into those forms. */
function readAlphabet(): { letters: Map<string, string[]>; pieces: RegExp } {
  const letters = new Map<string, string[]>();
  for (let codePoint = 0; codePoint <= LAST_CASED_CODE_POINT; codePoint++) {
    const letter = String.fromCodePoint(codePoint);
    if (!/\p{Changes_When_Casemapped}/u.test(letter)) continue;
    const folded = fold(letter);
    letters.set(folded, [...(letters.get(folded) ?? []), letter]);
  }
  const longForms = [...letters.keys()].filter((folded) => [...folded].length > 1);
  return { letters, pieces: new RegExp(`${longForms.sort((a, b) => b.length - a.length).join('|')}|.`, 'gsu') };
}

let alphabet: ReturnType<typeof readAlphabet> | undefined;

function toPattern(word: string): string {
  alphabet ??= readAlphabet();
  const { letters, pieces } = alphabet;
  const anyCase = (piece: string): string => {
    const forms = letters.get(piece);
    if (!forms) return piece.replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
    const spelledOut = [...piece].length > 1 ? [[...piece].map(anyCase).join('')] : [];
    return `(?:${[...forms, ...spelledOut].join('|')})`;
  };
  // An accent may be a character of its own, as in the names of macOS's files.
  const patterns = [word, word.normalize('NFC'), word.normalize('NFD')].flatMap((spelling) => [
    fold(spelling).replace(pieces, anyCase),
    // That cut can fall inside a letter: it takes the "αι" of "αΐ" for the long form of "ᾳ".
    [...spelling].map(fold).map(anyCase).join(''),
  ]);
  return [...new Set(patterns)].join('|');
}

/** A regular expression for each word of a search, which finds it in any letter case. */
export function searchPatterns(search: string): string[] {
  return [...new Set(search.split(/\s+/))].map(toPattern);
}
