// Masking has two rules. A secret is masked where its shape or its label shows it. And in a text that has any cue (a
// label, a command line or a connection string), so is every word that looks like a credential. Both take linear time.
import { maskLabelled, PASSWORD, SECRET } from './labels.js';
import { maskShapes } from './shapes.js';
import { isHarmlessWord } from './tokens.js';
import { maskCredentials } from './words.js';

// A label that ends its word, unlike the one in "secretary".
const PASSWORD_CUE = new RegExp(`${PASSWORD}(?!(?<=[a-z])(?:ed|less))`, 'i');
const OTHER_CUES = [
  new RegExp(`${SECRET}(?!ar[iy]|i[sz]|ly)`, 'i'),
  // A flag, or a connection string whose password the first rule has masked.
  /(?:^|[\s"'])(?:-[apuwPU]|--[a-z]{2}|-[a-z]{1,9}pass\b)|\*\*\*@\w/,
  // Words that are no label, since the word after them may well be a user's name.
  /\bauth\b|(?:licen[cs]e|subscription)[ _-]key|\bsk[=:]|identified with|zugangsdaten|schlüssel|\bclave\b|mật khẩu/i,
];

// A part of every shape, label, cue and escape. They are apart, and begin simply, because V8 is quick only with those.
const HINT_IN_ANY_SCRIPT = /[码碼令钥鑰证證照パ밀пПＡ-ｚ]|素材|媒体|社保|\d\d\d\d\d\d[ -]?(?:19|20)\d\d/;
const LATIN_HINTS = [
  /\\|%\w|\B-[-apuwPU]|_[\w-]{10}|@(?<=[:/*]\S{0,128}@)|\/(?<=(?:[:：]|\.\w{1,5}|:\w{1,11})\/)/,
  /pass|pw|psw|puk|parola|secr|sessi|senha|sign|ssn|socia|schlü|token|tel:|crede|cookie|clave|cert|citizen|contras|key|kennw|khẩu/i,
  /auth|encry|echos|bearer|basic|otp|verif|zugang|national|drive|wachtw|www\.|hasł|lösen|şifre|mailto:|magnet:|javascript:|xox/i,
  /pin[:=：]|pat-|sk[-=:]|_(?:pin|pat|psk|salt|creds)|ticket(?<=[eir]_?ticket)|id(?:ent|(?<![a-z]id)[_ -]?[cdn]|(?<=media[_ -]?id))/i,
  /\w\w\w\w\w\w\w{10}(?<!\d{16})/,
  /[A-Z](?<=[a-z][\d_-]*.)(?:[\w.~+/-]{7}|(?<=[\w.~+/-]{10}))/,
];

/** A quick test that is true of any text in which a secret may begin. Most text fails it. */
export const mayHoldSecret = (text: string): boolean =>
  HINT_IN_ANY_SCRIPT.test(text) || (/[A-Za-z]/.test(text) && LATIN_HINTS.some((hint) => hint.test(text)));

// Python and PHP write Chinese in JSON as "\u5bc6", a form sends it as "%E5%AF%86", and a keyboard may give "ｐｗｄ".
const ESCAPE = /\\{1,7}u([3-9][\da-f]{3}|ff[\da-e][\da-f])|%e[3-9](?:%[89ab][\da-f]){2}/gi;

const byShapeAndLabel = (text: string): string => maskLabelled(maskShapes(text));

function byBothRules(text: string): string {
  const masked = byShapeAndLabel(text);
  // A code such as "oauth2TokenExpired" is not its own cue.
  if (/^\w[\w.-]*$/.test(text)) return masked;
  const withPins = PASSWORD_CUE.test(masked);
  return withPins || OTHER_CUES.some((cue) => cue.test(masked)) ? maskCredentials(masked, withPins) : masked;
}

/** Applies the rules. If escapes hide a further secret, the text is given as it reads without them. */
function maskBy(rules: (text: string) => string, text: string): string {
  if (!mayHoldSecret(text)) return text;
  const masked = rules(text);
  const plain = masked
    .replace(ESCAPE, (all, code) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : decodeURIComponent(all)))
    .replace(/[Ａ-Ｚａ-ｚ]/g, (letter) => letter.normalize('NFKC'));
  const plainMasked = plain === masked ? plain : rules(plain);
  return plainMasked === plain ? masked : plainMasked;
}

/** A user's text with `***` for each password, token, secret, URL, media id and identity number. */
export const mask = (text: string): string => maskBy(byBothRules, text);

/** Masks by the first rule only. It is for a template's words, which may speak of a password beside a harmless id. */
export const maskEvident = (text: string): string => maskBy(byShapeAndLabel, text);

/** Whether a text that was sent as an id looks like one. Its digits never decide: they may be an identity number's. */
export function isIdentifier(text: string): boolean {
  if (isHarmlessWord(text)) return true;
  const zeroed = text.replace(/\d{6}/g, '000000');
  return mask(zeroed) === zeroed;
}
