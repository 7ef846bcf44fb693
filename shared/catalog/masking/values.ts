import { anyOf, FIELD_END, looksSecret, NO_VALUE, ORDINARY_WORD } from './patterns.js';

/** What a label announces. It decides which values are believed to be secrets. */
export type LabelKind = 'password' | 'secret' | 'identity' | 'cookie';

/** A stretch of the text. */
export interface Span {
  start: number;
  end: number;
}

const sticky = (source: string): RegExp => new RegExp(source, 'iy');

// Go's JSON encoder and HTML write angle brackets in their own ways.
const LT = anyOf(/<|\\{1,7}u003c|&lt;/);
const GT = anyOf(/>|\\{1,7}u003e|&gt;/);
const GAP = /(?:\s|\\{1,7}[nt]){0,40}/.source;

const ELEMENT = sticky(`(?<=${LT}[\\w:.\\u4e00-\\u9fff-]{1,64})(?: [\\w:="' -]{1,100})?${GT}`);
const CDATA_START = sticky(`${GAP}${LT}!\\[CDATA\\[`);
const CDATA = sticky(`(?:(?!\\]\\]${GT})[^\\0])*`);
const ELEMENT_TEXT = sticky(`(?:(?!${LT}\\\\{0,7}/)[^\\0])*`);

const LABEL_END = /(?:\\{0,7}["']|&quot;|[”’」】\])）`]|\*\*|\s?[(（][^()（）\0]{1,12}[)）])?/.source;
// A form field, whose name and value are separate: name="password" value="x".
const VALUE_KEY = /(?:,? ?\\{0,7}["']?value\\{0,7}["']?)?/.source;
const ASSIGNMENT = sticky(`${LABEL_END}${VALUE_KEY}[ \\t\\u3000]{0,40}(?:=>|:=|[:=：＝]|%3D|%22%3A(?:%22)?)${GAP}`);
const VERB = sticky(
  anyOf(
    / ?(?:已经?|被)?(?:重置|重设|修改|更改|更新|设置|设|改|就)?[是为為成] ?[:：]? ?/,
    / (?:(?:is |was |has been )?(?:set|reset|changed) to|is|was)(?: now)?:? /,
  ),
);
const SPACE = sticky(/[ \t\u3000]{1,8}(?:[-#] ?)?|(?<![ -~])|(?=[“‘「『【（])/.source);

const OPENING = sticky(/\\{0,15}["']|[“‘「『【（`]|[[{](?=\s{0,40}\\{0,7}["'])/.source);
const CLOSING = new Map(['“”', '‘’', '「」', '『』', '【】', '（）', '[]', '{}'].map((pair) => [pair[0], pair[1]]));

const SCHEME = sticky('(?:bearer|basic|digest|token) {1,8}(?=[!-~])');
// A word runs up to the next parameter, closing quote or tag, and leaves the sentence its punctuation.
const WORD_END = anyOf(/(?:[&;,|]|\\{1,7}u0026)[\w.-]{1,40}=/, /\\{0,7}["'](?:[,}\]]|\/?>)|[,}]\\{0,7}["']|\},/, /<\//);
const WORD = sticky(`(?:(?!${WORD_END})[!-~\\u00c0-\\u052f０-９Ａ-Ｚａ-ｚ＠＃＄％＆＊＿])+(?<![.,;:)\\]}"'\\\\])`);
const ONLY_NO_VALUE = new RegExp(`^${anyOf(NO_VALUE)}$`, 'i');
const DIGEST = sticky(/digest \w{1,20}=[^\n\0]*/.source);
const COOKIES = sticky(/[\w.-]{1,64}=[!#-:<-[\]-~]*(?:; ?[\w.-]{1,64}=[!#-:<-[\]-~]*)*/.source);
const DOCUMENT_NUMBER = sticky(
  /(?!\d{4}-\d\d-\d\d(?!\d))(?:[a-z]{0,3}\d{3,18}(?:[ -]\d{2,8}){1,4}x?|(?=[a-z]{0,4}[\d０-９])[a-z\d０-９]{6,24})(?:\([\da]\))?/
    .source,
);
const CHINESE_PASSWORD = sticky(
  /(?!错|不|未|已|请|无|没|必|须|需|应|为空|空|长度|至少|过|太|格式|验证|校验|输入|忘|失|成功|正确|修改|重置|见|略)[\u4e00-\u9fff][\u4e00-\u9fff!-~]*/
    .source,
);
const CLAUSE_END = sticky(/[.,;!]?(?:$|[\0\n])|[.,;] /.source);

/** What a sticky pattern matches at an index. */
function spanAt(pattern: RegExp, text: string, start: number): Span | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? { start, end: pattern.lastIndex } : undefined;
}

/** What is inside the quotes or brackets that open at an index. If they never close, it runs to the field's end. */
function quoted(text: string, at: number): Span | undefined {
  const start = spanAt(OPENING, text, at)?.end;
  if (start === undefined) return undefined;
  const closing = CLOSING.get(text[start - 1]) ?? text[start - 1];
  // In JSON inside a JSON string the quotes are \", an escaped quote is \\\" and an escaped backslash is \\\\.
  const escapes = start - at - 1;
  let backslashes = 0;
  let end = start;
  for (; end < text.length && text[end] !== FIELD_END; end++) {
    if (text[end] === closing && backslashes % (2 * escapes + 2) === escapes) return { start, end: end - escapes };
    backslashes = text[end] === '\\' ? backslashes + 1 : 0;
  }
  return { start, end };
}

function word(text: string, at: number, isSecret: (word: string, end: number) => boolean): Span | undefined {
  const span = spanAt(WORD, text, spanAt(SCHEME, text, at)?.end ?? at);
  return span && isSecret(text.slice(span.start, span.end), span.end) ? span : undefined;
}

function documentNumber(text: string, at: number): Span | undefined {
  return spanAt(DOCUMENT_NUMBER, text, spanAt(OPENING, text, at)?.end ?? at);
}

/** After "password=" or "token:", nearly anything is the secret. */
function assigned(text: string, at: number, kind: LabelKind): Span | undefined {
  const harmless = text[at - 1] === '=' ? ONLY_NO_VALUE : ORDINARY_WORD;
  return (
    quoted(text, at) ??
    spanAt(DIGEST, text, at) ??
    (kind === 'cookie' ? spanAt(COOKIES, text, at) : undefined) ??
    word(text, at, (value) => !harmless.test(value)) ??
    (kind === 'password' ? spanAt(CHINESE_PASSWORD, text, at) : undefined)
  );
}

/** After "the password is" or "密码为", a plain word is the secret only if the clause ends with it. */
function stated(text: string, verb: Span, kind: LabelKind): Span | undefined {
  const inChinese = /[^ -~]/.test(text.slice(verb.start, verb.end));
  const isPlainSecret = (value: string, end: number): boolean =>
    inChinese || (kind === 'password' && !/(?:ed|ing|ble|ive)$/.test(value) && !!spanAt(CLAUSE_END, text, end));
  return (
    quoted(text, verb.end) ??
    word(
      text,
      verb.end,
      (value, end) =>
        value.length >= 4 && !ORDINARY_WORD.test(value) && (looksSecret(value) || isPlainSecret(value, end)),
    )
  );
}

/** The secret that follows the label which ends at an index, if there is one. */
export function findValue(text: string, at: number, kind: LabelKind): Span | undefined {
  const element = spanAt(ELEMENT, text, at);
  if (element) {
    const cdata = spanAt(CDATA_START, text, element.end);
    return cdata ? spanAt(CDATA, text, cdata.end) : spanAt(ELEMENT_TEXT, text, element.end);
  }
  const assignment = spanAt(ASSIGNMENT, text, at);
  const verb = spanAt(VERB, text, at);
  const start = (assignment ?? verb ?? spanAt(SPACE, text, at))?.end;
  if (start === undefined) return undefined;
  if (kind === 'identity') return documentNumber(text, start);
  if (assignment) return assigned(text, start, kind);
  if (verb) return stated(text, verb, kind);
  // With nothing but a space between them, only the word's look sets "token 9f8e7d" apart from "token expired".
  const inner = spanAt(OPENING, text, start)?.end ?? start;
  return word(text, inner, (value) => value.length >= (kind === 'password' ? 4 : 6) && looksSecret(value));
}
