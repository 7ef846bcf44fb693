// Secrets that are known by the word before them. A label may end a longer name: "corpsecret", "X-Access-Token".
import { anyOf, MASK } from './patterns.js';
import { findValue, type LabelKind } from './values.js';

const PASSWORD = anyOf(
  /pass(?:word|wd|phrase|code|(?<![a-z]pass)(?=[\\"'=]|: ?[a-z]{1,20}[\d@]))|pwd/,
  /密码|密碼|口令|验证码/,
);

const SECRET = anyOf(
  /secrets?|token|media[_ -]?ids?|authorization|credentials?|signature|sign(?<![a-z]sign)(?=[\\"'=>])/,
  /(?:api|app|access|private|aes|session|sign|signing|encryption|mch)[_ -]?key/,
  /session[_-]?id|(?:suite|jsapi|user)_?ticket|encrypt(?=[\\"'=>&])|echostr|key(?<!\wkey)(?==[a-z\d-]{20})/,
  /令牌|密钥|密鑰|秘钥|私钥|(?:访问|登录)凭证|(?:素材|媒体文件) ?id/,
);

const IDENTITY = anyOf(
  /(?:id(?<![a-z]id)|identity)[_ -]?(?:card|document|(?=no|num))|(?:national|resident|citizen)[_ -]?id/,
  /passport|ssn|social security|cert(?=_?no)|driver'?s?[_ ]licen[cs]e/,
  /身份[证證]件?|[证證]件|[护護]照|通行证|驾驶证|驾照|居住证|军官证|台胞证|回乡证|社保卡/,
);

const SECRET_SUFFIX =
  /(?:[_-]?(?:key|hash|md5|enc|value|str(?:ing)?|list|base|confirm(?:ation)?|new|old|id|v?\d(?=[\\"'=:>]))(?![a-z]))?/;
const IDENTITY_SUFFIX = /(?:[_ -]?(?:number|num|no|id)\.?|编?[号號][码碼]?)?/;

const LABEL = new RegExp(
  `(?:(${PASSWORD})|${SECRET})${SECRET_SUFFIX.source}|(${IDENTITY})${IDENTITY_SUFFIX.source}|(cookie)`,
  'gi',
);

// A part of every label. Looking for these takes a third of the time that looking for the labels does.
const HINT = /pass|pwd|secr|token|media|autho|crede|sign|key|sessi|ticket|encry|echos|cookie|ssn|socia|cert|drive/i;
const IDENTITY_HINT = /id[_ -]?[cdn]|ident|national|citizen/i;
const CHINESE_HINT = /[码碼令钥鑰证證照]|素材|媒体|社保/;

/** Whether the text may have a word after which a secret stands. */
export function mayHoldLabel(text: string): boolean {
  return HINT.test(text) || IDENTITY_HINT.test(text) || CHINESE_HINT.test(text);
}

function kindOf([, password, identity, cookie]: RegExpExecArray): LabelKind {
  return password ? 'password' : identity ? 'identity' : cookie ? 'cookie' : 'secret';
}

/** Masks the value after each label. The search goes on from the value's end, so no character is read many times. */
export function maskLabelled(text: string): string {
  let masked = '';
  let copied = 0;
  LABEL.lastIndex = 0;
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const value = findValue(text, LABEL.lastIndex, kindOf(label));
    if (!value || value.start === value.end) continue;
    masked += text.slice(copied, value.start) + MASK;
    copied = value.end;
    LABEL.lastIndex = value.end;
  }
  return masked + text.slice(copied);
}
