// Finds the value that belongs to a label.
import { anyOf, isDateOrQuantity, looksLikeCredential } from './words.js';

const sticky = (...parts: (string | RegExp)[]): RegExp =>
  new RegExp(parts.map((part) => (typeof part === 'string' ? part : part.source)).join(''), 'iy');

// Go's JSON encoder and HTML write angle brackets in their own ways.
const LT = anyOf(/<|\\{1,7}u003c|&lt;/);
const GT = anyOf(/>|\\{1,7}u003e|&gt;/);
const GAP = /(?:\s|\\{1,7}[nt]){0,40}/;
const TAG_END = sticky(`(?<=${LT}[\\w:.\\u4e00-\\u9fff-]{1,64})(?: [\\w:="' -]{1,100})?${GT}`);
const CDATA = sticky(GAP, LT, `!\\[CDATA\\[((?:(?!\\]\\]${GT})[^])*)`);
const ELEMENT_TEXT = sticky(`((?:(?!${LT}\\\\{0,7}/)[^])*)`);

// What leads from a label to its value.
const ASSIGNMENT = sticky(
  /(?:\\{0,7}["']|&quot;|[”’」】\])）`]|\*\*|\s?[(（][^()（）]{1,12}[)）]| (?:for|of) (?:user )?[\w.@-]{1,40})?/,
  /(?:,? ?\\{0,7}["']?value\\{0,7}["']?)?/, // a form field: name="password" value="x"
  /[ \t\u3000]{0,40}(?:=>|:=|[:=：＝]|%3D|%22%3A(?:%22)?)/,
  GAP,
);
// An argument of a command, an item of a tuple, or SQL.
const ARGUMENT = sticky(
  /(?<=--[\w-]{1,30}|identified by)(?:\\{0,7}["'],)? ?(?<=[ ,])(?!-)|(?<=\('\w{1,30})', (?='[^']{0,99}'\))|(?<=password)(?: by)? (?=')/,
);
const VERB = sticky(
  anyOf(
    / ?(?:已经?|被)?(?:重置|重设|修改|更改|更新|设置|设|改|换|就)?[是为為成]了? ?[:：]? ?/,
    / (?:(?:is |was |has been )?(?:set|reset|changed) to|is|was)(?: now)?:? /,
  ),
);
const SPACE = sticky(/[ \t\u3000]{0,8}(?:(?:->|[-#]) ?)?[“‘「『【（"']?/);

// A quote may have a prefix, as in Python's b'x'. Go prints a header as [x], and ODBC quotes with {x}.
const OPENING = sticky(
  anyOf(
    /[bun]'|\\{0,15}["']|[“‘「『【（`]|[[{](?=\s{0,40}\\{0,7}["'{])/,
    /(?<=[:=])[[{](?=[^\]}]{1,200}[\]}](?:[\s;\]]|$))/,
  ),
);
const CLOSING = new Map(['“”', '‘’', '「」', '『』', '【】', '（）', '[]', '{}'].map((pair) => [pair[0], pair[1]]));
// Values of several words: a digest, cookies, and the two that follow "账号密码：" or "user/password:".
const SEVERAL_WORDS = sticky(
  `(${anyOf(
    /digest \w{1,20}=.*|(?<=cookie[:=] ?)[\w.-]{1,64}=[!#-:<-[\]-~]*(?:; ?[\w.-]{1,64}=[!#-:<-[\]-~]*)*/,
    /(?<=(?:[账帐][号户]|用户名|user(?:name)?)(?:[/和及、]| and )?(?:密码|(?<=[/ ])password)[:：=] ?)[\w.@-]{1,64}[ ,，/]{1,3}[!-~]+/,
  )})`,
);
// A word runs up to the next parameter, closing quote or tag, and leaves the sentence its punctuation.
const WORD = sticky(
  /(?:(?:bearer|basic|digest|token|apikey|negotiate|ssws) {1,8})?/,
  `((?:(?!${anyOf(/(?:[&;,|]|\\{1,7}u0026)[\w.-]{1,40}=|\\{0,7}["'](?:[,}\]]|\/?>)|[,}]\\{0,7}["']|\},|<\//)})`,
  /[!-~\u00c0-\u052f０-９Ａ-Ｚａ-ｚ＠＃＄％＆＊＿]/,
  ')+)',
  /(?<![.,;:)\]}"'\\])/,
);
const CHINESE_WORD = sticky(/([\u4e00-\u9fff][\u4e00-\u9fff!-~]{0,40})/);

const NO_VALUE = /^(?:null|nil|<nil>?|none|undefined|true|false)$/i;
// Words that follow a label in an ordinary sentence: "token: expired", "refresh token: connection refused".
const PROSE = new RegExp(
  `^${anyOf(
    /err(?:or)?_?(?:code|msg|no)?[=:].*|[a-z_]+=-?\d{1,6}[a-z]{0,2}/, // the details of a failure: "errcode=40001"
    /(?:in)?active|(?:un)?(?:available|authori[sz]ed|expected|changed)|expir(?:ed|ing)|missing|required|revoked/,
    /rejected|denied|refused|locked|disabled|malformed|compromised|leaked|rotated|updated|failed|pending|approved|granted/,
    /empty|blank|unset|unknown|n\/a|ok|okay|fine|good|bad|wrong|old|new|stale|(?:in)?(?:valid|correct|secure|complete)/,
    /(?:un)?safe|expires?|optional|mandatory|forbidden|mismatch|weak|strong|short|long|different|reset|set|due/,
    /error|failure|timeout|timed|unable|cannot|can't|could|must|should|please|too|not|no|yes|is|was|has|the|an?/,
    /connection|context|rpc|dial|read|request(?:ed)?|response|server|status|http|get|post|eof/,
    /tokens?|signature|authentication|authorization|credentials?|customer|sent|done|abgelaufen|falsch/,
  )}$`,
  'i',
);
const CHINESE_PROSE =
  /[错不未已请无没必须需应空太忘见略]|长度|至少|过[期短长]|格式|验证|校验|输入|失[败效]|成功|正确|修改|重置|[客用]户|管理员/;
// In "Forgot password: ..." and "重置密码：...", the label is part of a heading, and a sentence may follow.
const HEADING = /(?:\b(?:forgot(?:ten)?|lost|get|fetch)|忘记|忘了|找回|获取) ?[a-z_]{0,10}$|(?:重置|修改|更改|更新)$/i;

// "Token: 3 of 5 seats", "Password: 2 attempts left". A password may be a number of three digits.
const COUNT = /^(?:\d{1,2}|\d{1,3}(?:,\d{3})+|\d{1,3}(?:\.\d\d?)?%|\d{1,4}\/\d{1,4})$/;
const COUNTED = /^(?: [a-z]| ?[个個次位天条])/i;

type Span = [start: number, end: number];

/** Where a sticky pattern's match at an index ends. */
function endOf(pattern: RegExp, text: string, index: number): number | undefined {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** The group that ends a sticky pattern's match at an index. */
function groupAt(pattern: RegExp, text: string, index: number): Span | undefined {
  pattern.lastIndex = index;
  const group = pattern.exec(text)?.[1];
  return group === undefined ? undefined : [pattern.lastIndex - group.length, pattern.lastIndex];
}

/** What is inside the quotes or brackets that open at an index. If they never close, it runs to the end. */
function quoted(text: string, index: number): Span | undefined {
  const start = endOf(OPENING, text, index);
  if (start === undefined) return undefined;
  const opening = text[start - 1];
  const closing = CLOSING.get(opening) ?? opening;
  // In JSON inside a JSON string the quotes are \", an escaped quote is \\\" and an escaped backslash is \\\\.
  const escapes = text[index] === '\\' ? start - index - 1 : 0;
  const isBracket = opening === '{' || opening === '[';
  let inString = false;
  for (let end = start, depth = 1, backslashes = 0; end < text.length; end++) {
    if (isBracket && text[end] === '"' && backslashes % 2 === 0) inString = !inString;
    if (!inString && text[end] === closing && backslashes % (2 * escapes + 2) === escapes) depth--;
    if (!inString && text[end] === opening && isBracket) depth++;
    if (depth === 0) return [start, end - escapes];
    backslashes = text[end] === '\\' ? backslashes + 1 : 0;
  }
  return [start, text.length];
}

/** The secret that follows a label, if there is one. The firmer the link between them, the less its look matters. */
export function valueAfter({ 0: label, 1: isPassword, index, input: text }: RegExpExecArray): Span | undefined {
  const labelEnd = index + label.length;
  const content = endOf(TAG_END, text, labelEnd);
  if (content) return groupAt(CDATA, text, content) ?? groupAt(ELEMENT_TEXT, text, content);
  const assigned = endOf(ASSIGNMENT, text, labelEnd) ?? endOf(ARGUMENT, text, labelEnd);
  const stated = endOf(VERB, text, labelEnd);
  const start = assigned ?? stated ?? endOf(SPACE, text, labelEnd) ?? labelEnd;
  const enclosed = (assigned ?? stated) && (quoted(text, start) ?? groupAt(SEVERAL_WORDS, text, start));
  if (enclosed) return enclosed;
  if (start === labelEnd && /[ -~]$/.test(label)) return undefined;
  const isHeading = HEADING.test(text.slice(Math.max(0, index - 20), index));
  const span = groupAt(WORD, text, start);
  if (!span) {
    const chinese = assigned && isPassword && !isHeading ? groupAt(CHINESE_WORD, text, start) : undefined;
    return chinese && !CHINESE_PROSE.test(text.slice(...chinese)) ? chinese : undefined;
  }
  const word = text.slice(...span);
  if (NO_VALUE.test(word)) return undefined;
  // No prose has so long a word, and masking it saves reading it again for each label inside it.
  if (text[start - 1] === '=' || word.length > 100) return span;
  if (PROSE.test(word) || isDateOrQuantity(word)) return undefined;
  const isCount = COUNT.test(word) || (!isPassword && /^\d{3}$/.test(word));
  if (isCount && COUNTED.test(text.slice(span[1], span[1] + 2))) return undefined;
  const isCode = /[\d０-９]/.test(word) && word.length >= (isPassword ? 4 : 6);
  if (isCode || looksLikeCredential(word)) return span;
  const sentenceGoesOn = /^ \w/.test(text.slice(span[1], span[1] + 2));
  if (assigned) return isHeading && sentenceGoesOn ? undefined : span;
  const isChineseVerb = /[^ -~]/.test(text.slice(labelEnd, start));
  const endsSentence = isPassword && !sentenceGoesOn && !/(?:ed|ing|ble|ive)$/.test(word);
  return stated && word.length >= 4 && (isChineseVerb || endsSentence) ? span : undefined;
}
