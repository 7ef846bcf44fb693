// Secrets that stand right after their label. A label may end a longer name: "corpsecret", "X-Access-Token".
import { anyOf, DATE_OR_QUANTITY, looksLikeCredential, MASK } from './words.js';

/** The labels of a password or a one-time code. */
export const PASSWORD = anyOf(
  /pass(?:wor[dt]|wd|phrase|code|(?<![a-z]pass)(?=[\\"'=]|: ?\w{1,20}[\d@]))|pwd|\b(?:psw|pw|otp)\b/,
  /identified by|verification code|(?<![a-z])(?:pin|puk)(?:码|(?=[:=：]))/,
  /密码|密碼|口令|验证码|授权码|パスワード|비밀번호|пароль|kennwort|wachtwoord|contraseña|mot de passe|\bsenha|hasło|lösenord|parola|şifre/,
);
/** The labels of a token, a key or the like. */
export const SECRET = anyOf(
  /secrets?|token|media[_ -]?ids?|authorization|credentials?|signature|sign(?<![a-z]sign)(?=[\\"'=>])|cookie|x-auth/,
  /(?:api|app|access|private|aes|session|sign|signing|encryption|master|mch|account)[_ -]?key/,
  /session[_-]?id|(?:suite|jsapi|user)_?ticket|encrypt(?=[\\"'=>&])|echostr|key(?<!\wkey)(?==[a-z\d-]{20})/,
  /令牌|密钥|密鑰|秘钥|私钥|(?:访问|登录)凭证|(?:素材|媒体文件) ?id/,
);
const SUFFIX =
  /(?:s(?=[\\"'])|[_-]?(?:key|hash|md5|enc|value|str(?:ing)?|list|base|confirm(?:ation)?|new|old|id|v?\d(?=[\\"'=:>]))(?![a-z]))?/;

// Go's JSON encoder and HTML write angle brackets in their own ways.
const LT = anyOf(/<|\\{1,7}u003c|&lt;/);
const GT = anyOf(/>|\\{1,7}u003e|&gt;/);
const GAP = anyOf(/(?:\s|\\{1,7}[nt]){0,40}/);
const TAG_END = `(?<=${LT}[\\w:.\\u4e00-\\u9fff-]{1,64})(?: [\\w:="' -]{1,100})?${GT}`;
const ELEMENT_TEXT = `(?:${GAP}${LT}!\\[CDATA\\[((?:(?!\\]\\]${GT})[^])*)|((?:(?!${LT}\\\\{0,7}/)[^])*))`;

// What leads from a label to its value.
const NAME_END =
  /(?:\\{0,7}["']|&quot;|[”’」】\])）`]|\*\*|\s?[(（][^()（）]{1,12}[)）]| (?:for|of) (?:user )?[\w.@-]{1,40})?/;
const FORM_FIELD = /(?:,? ?\\{0,7}["']?value\\{0,7}["']?)?/; // name="password" value="x"
const EQUALS = /[ \t\u3000]{0,40}(?:=>|:=|[:=：＝]|%3D|%22%3A(?:%22)?)/;
// An argument of a command, an item of a tuple, or SQL.
const ARGUMENT =
  /(?<=--[\w-]{1,30}|identified by)(?:\\{0,7}["'],)? ?(?<=[ ,])(?!-)|(?<=\('\w{1,30})', (?='[^']{0,99}'\))|(?<=password)(?: by)? (?=')/;
const ASSIGNMENT = `${NAME_END.source}${FORM_FIELD.source}${EQUALS.source}${GAP}|${ARGUMENT.source}`;
const VERB = anyOf(
  / ?(?:已经?|被)?(?:重置|重设|修改|更改|更新|设置|设|改|换|就)?[是为為成]了? ?[:：]? ?/,
  / (?:(?:is |was |has been )?(?:set|reset|changed) to|is|was)(?: now)?:? /,
);
const SPACE = anyOf(/[ \t\u3000]{0,8}(?:(?:->|[-#]) ?)?[“‘「『【（"']?(?<![a-z\d])/);

// What a pair of brackets holds: strings, other characters and further pairs. The ninth runs to the text's end.
const inside = (open: string, close: string, depth = 1): string =>
  `(?:"(?:[^"\\\\]|\\\\[^])*"?|\\\\[^]|[^${open}${close}]|${open}${depth < 8 ? inside(open, close, depth + 1) : '[^]*'}${close}?)*`;
// Values that have an end of their own. One that never closes runs to the text's end.
const ENCLOSED = anyOf(
  // In JSON inside a JSON string the quotes are \", an escaped quote is \\\" and an escaped backslash is \\\\.
  /(?:[bun](?='))?(?<slashes>\\{0,15})(?<quote>["'`])([\s\S]*?(?<!\\)(?:\k<slashes>\k<slashes>\\\\)*(?=\k<slashes>\k<quote>)|[\s\S]*)/,
  /“([^”]*)|‘([^’]*)|「([^」]*)|『([^』]*)|【([^】]*)|（([^）]*)/,
  new RegExp(`(?=.\\s{0,40}\\\\{0,7}["'{])(?:\\[(${inside('\\[', '\\]')})|{(${inside('{', '}')}))`),
  /(?<=[:=])[[{]([^\]}]{1,200})(?=[\]}](?:[\s;\]]|$))/, // Go prints a header as [x], and ODBC quotes with {x}
  // Values of several words: a digest, cookies, and the two that follow "账号密码：" or "user/password:".
  /(digest \w{1,20}=.*|(?<=cookie[:=] ?)[\w.-]{1,64}=[!#-:<-[\]-~]*(?:; ?[\w.-]{1,64}=[!#-:<-[\]-~]*)*)/,
  /(?<=(?:[账帐][号户]|用户名|user(?:name)?)(?:[/和及、]| and )?(?:密码|(?<=[/ ])password)[:：=] ?)([\w.@-]{1,64}[ ,，/]{1,3}[!-~]+)/,
);
// A word runs up to the next parameter, closing quote or tag, and leaves the sentence its punctuation.
const WORD_END = /(?:[&;,|]|\\{1,7}u0026)[\w.-]{1,40}=|\\{0,7}["'](?:[,}\]]|\/?>)|[,}]\\{0,7}["']|\},|<\//;
const WORD = `(?:(?!${WORD_END.source})[!-~\\u00c0-\\u052f０-９Ａ-Ｚａ-ｚ＠＃＄％＆＊＿])+(?<![.,;:)\\]}"'\\\\])`;
const SCHEME = '(?:(?:bearer|basic|digest|token|apikey|negotiate|ssws) {1,8})?';
const LINK = `(?:(?<assigned>${ASSIGNMENT})|(?<stated>${VERB})|${SPACE})`;
const BARE = `(?:${SCHEME}(?<word>${WORD})|(?<chinese>[\\u4e00-\\u9fff][\\u4e00-\\u9fff!-~]{0,40}))`;
// The value is the last group that matches, and it ends the match.
const VALUE = `(?:${TAG_END}${ELEMENT_TEXT}|(?:${ASSIGNMENT}|${VERB})${ENCLOSED}|(?=(?<link>${LINK}))\\k<link>${BARE})`;
const LABELLED = new RegExp(`(?:(?<password>${PASSWORD})|${SECRET})${SUFFIX.source}${VALUE}`, 'gi');

const NO_VALUE = /^(?:null|nil|<nil>?|none|undefined|true|false)$/i;
// Words that follow a label in an ordinary sentence: "token: expired", "refresh token: connection refused".
const PROSE_WORDS = anyOf(
  /err(?:or)?_?(?:code|msg|no)?[=:].*|[a-z_]+=-?\d{1,6}[a-z]{0,2}/, // the details of a failure: "errcode=40001"
  /(?:in)?active|(?:un)?(?:available|authori[sz]ed|expected|changed)|expir(?:ed|ing)|missing|required|revoked/,
  /rejected|denied|refused|locked|disabled|malformed|compromised|leaked|rotated|updated|failed|pending|approved|granted/,
  /empty|blank|unset|unknown|n\/a|ok|okay|fine|good|bad|wrong|old|new|stale|(?:in)?(?:valid|correct|secure|complete)/,
  /(?:un)?safe|expires?|optional|mandatory|forbidden|mismatch|weak|strong|short|long|different|reset|set|due/,
  /error|failure|timeout|timed|unable|cannot|can't|could|must|should|please|too|not|no|yes|is|was|has|the|an?/,
  /connection|context|rpc|dial|read|request(?:ed)?|response|server|status|http(?:\/[\d.]+)?|get|post|eof/,
  /tokens?|signature|authentication|authorization|credentials?|customer|sent|done|abgelaufen|falsch/,
);
const PROSE = new RegExp(`^${PROSE_WORDS}$`, 'i');
const CHINESE_PROSE =
  /[错不未已请无没必须需应空太忘见略]|长度|至少|过[期短长]|格式|验证|校验|输入|失[败效]|成功|正确|修改|重置|[客用]户|管理员/;
// In "Forgot password: ..." and "重置密码：...", the label is part of a heading, and a sentence may follow.
const HEADING = /(?:\b(?:forgot(?:ten)?|lost|get|fetch)|忘记|忘了|找回|获取) ?[a-z_]{0,10}$|(?:重置|修改|更改|更新)$/i;

// "Token: 3 of 5 seats", "Password: 2 attempts left". A password may be a number of three digits.
const COUNT = /^(?:\d{1,3}(?:,\d{3})*|\d{1,3}(?:\.\d\d?)?%|\d{1,4}\/\d{1,4})(?: [a-z]| ?[个個次位天条])/i;

/** Whether what follows a label is a secret. The firmer the link between them, the less its look matters. */
function isSecret({ groups = {} }: RegExpExecArray, before: string, after: string): boolean {
  const { password, assigned, stated = '', word, chinese } = groups;
  if (chinese) return Boolean(assigned && password) && !HEADING.test(before) && !CHINESE_PROSE.test(chinese);
  if (!word) return true;
  if (NO_VALUE.test(word)) return false;
  // No prose has so long a word, and masking it saves reading it again for each label inside it.
  if (assigned?.endsWith('=') || word.length > 100) return true;
  const isCount = COUNT.test(word + after) && !(password && /^\d{3}$/.test(word));
  if (isCount || PROSE.test(word) || DATE_OR_QUANTITY.test(word)) return false;
  const isCode = /[\d０-９]/.test(word) && word.length >= (password ? 4 : 6);
  if (isCode || looksLikeCredential(word)) return true;
  const sentenceGoesOn = /^ \w/.test(after);
  if (assigned) return !(sentenceGoesOn && HEADING.test(before));
  const endsSentence = Boolean(stated && password) && !sentenceGoesOn && !/(?:ed|ing|ble|ive)$/.test(word);
  return word.length >= 4 && (/[^ -~]/.test(stated) || endsSentence);
}

/** Masks the value after each label. The search goes on from the value's end, so no character is read many times. */
export function maskLabelled(text: string): string {
  let masked = '';
  let copied = 0;
  for (let match = LABELLED.exec(text); match; match = LABELLED.exec(text)) {
    const end = LABELLED.lastIndex;
    const value = match.findLast((group) => group !== undefined);
    const after = text.slice(end, end + 2);
    if (value && end > copied && isSecret(match, text.substring(match.index - 20, match.index), after)) {
      masked += text.slice(copied, end - value.length) + MASK;
      copied = end;
      // After an empty value, the next label is taken for one: "token= password: x".
      if (/^[:：]/.test(after)) LABELLED.lastIndex = end - Math.min(value.length, 20);
    } else LABELLED.lastIndex = match.index + 1; // What is no secret may be the next label.
  }
  return masked + text.slice(copied);
}
