// Secrets that stand right after their label. A label may end a longer name: "corpsecret", "X-Access-Token".
import { valueAfter } from './values.js';
import { anyOf, MASK } from './words.js';

const PASSWORD = anyOf(
  /pass(?:wor[dt]|wd|phrase|code|(?<![a-z]pass)(?=[\\"'=]|: ?\w{1,20}[\d@]))|pwd|\b(?:psw|pw|otp)\b/,
  /identified by|verification code|(?<![a-z])(?:pin|puk)(?:码|(?=[:=：]))/,
  /密码|密碼|口令|验证码|授权码|パスワード|비밀번호|пароль|kennwort|wachtwoord|contraseña|mot de passe|\bsenha|hasło|lösenord|parola|şifre/,
);
const SECRET = anyOf(
  /secrets?|token|media[_ -]?ids?|authorization|credentials?|signature|sign(?<![a-z]sign)(?=[\\"'=>])|cookie|x-auth/,
  /(?:api|app|access|private|aes|session|sign|signing|encryption|master|mch|account)[_ -]?key/,
  /session[_-]?id|(?:suite|jsapi|user)_?ticket|encrypt(?=[\\"'=>&])|echostr|key(?<!\wkey)(?==[a-z\d-]{20})/,
  /令牌|密钥|密鑰|秘钥|私钥|(?:访问|登录)凭证|(?:素材|媒体文件) ?id/,
);
const SUFFIX =
  /(?:s(?=[\\"'])|[_-]?(?:key|hash|md5|enc|value|str(?:ing)?|list|base|confirm(?:ation)?|new|old|id|v?\d(?=[\\"'=:>]))(?![a-z]))?/;
const LABEL = new RegExp(`(?:(${PASSWORD})|${SECRET})${SUFFIX.source}`, 'gi');

// A label that ends its word, unlike the one in "secretary".
const PASSWORD_WORD = new RegExp(`${PASSWORD}(?!(?<=[a-z])(?:ed|less))`, 'i');
const SECRET_WORD = new RegExp(`${SECRET}(?!ar[iy]|i[sz]|ly)`, 'i');

/** Whether the text speaks of a password, which may be a short number. */
export const mentionsPassword = (text: string): boolean => PASSWORD_WORD.test(text);

/** Whether the text speaks of a token, a key or the like. */
export const mentionsSecret = (text: string): boolean => SECRET_WORD.test(text);

/** Masks the value after each label. The search goes on from the value's end, so no character is read many times. */
export function maskLabelled(text: string): string {
  let masked = '';
  let copied = 0;
  LABEL.lastIndex = 0;
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const [start, end] = valueAfter(label) ?? [0, 0];
    if (start === end) continue;
    masked += text.slice(copied, start) + MASK;
    copied = end;
    LABEL.lastIndex = end;
  }
  return masked + text.slice(copied);
}
