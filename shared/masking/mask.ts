// Masking has two rules. A secret is masked where its shape or its label shows it. And in a text that has any cue (a
// label, a command line or a connection string), so is every word that looks like a credential. Both take linear time.
import { spellOut } from './escapes.js';
import { maskLabelled, mentionsPassword, mentionsSecret } from './labels.js';
import { maskShapes, RESIDENT_ID_HINT } from './shapes.js';
import { maskTokens } from './tokens.js';
import { maskCredentials } from './words.js';

// A flag, or a connection string whose password the first rule has masked.
const COMMAND_OR_CONNECTION = /(?:^|[\s"'])(?:-[apuwPU]|--[a-z]{2}|-[a-z]{1,9}pass\b)|\*\*\*@\w/;
// Words that are a cue but not a label: the word after them may well be a user's name.
const LOGIN_WORD =
  /\bauth\b|(?:licen[cs]e|subscription)[ _-]key|\bsk[=:]|identified with|zugangsdaten|schlüssel|\bclave\b|mật khẩu/i;

// A part of every shape, label, cue and escape. They are apart because V8 is quick only with simple alternatives.
const SIGN_HINT = /[码碼令钥鑰证證照パ밀пПＡ-ｚ@/\\]|%\w|素材|媒体|社保|\B-[-apuwPU]/;
const WORD_HINTS = [
  /pass|pw|psw|pin[:=：]|puk|secr|token|media[_ -]?id|auth|crede|sign[\\"'=>a]|key|sessi|[eir]_?ticket|encry|echos|cookie|bearer|basic/i,
  /otp|verif|sk[=:]|_pin|salt|creds|zugang|schlü|clave|khẩu/i,
  /id(?<![a-z]id)[_ -]?[cdn]|ident|national|citizen|ssn|socia|cert|drive|kennw|wachtw|contras|senha|hasł|lösen|parola|şifre/i,
  /mailto:|javascript:|magnet:|tel:|www\./i,
];

/** A quick test that is true of any text in which a secret may begin. Most text fails it. */
export function mayHoldSecret(text: string): boolean {
  return (
    SIGN_HINT.test(text) ||
    (/[a-z][a-z]/i.test(text) && WORD_HINTS.some((hint) => hint.test(text))) ||
    (text.length >= 18 && /\d\d\d\d/.test(text) && RESIDENT_ID_HINT.test(text)) ||
    (text.length >= 12 && maskTokens(text) !== text)
  );
}

/** Masks the text as it is written and, if escapes hide a further secret, as it reads without them. */
function throughEscapes(text: string, maskAsWritten: (text: string) => string): string {
  const masked = maskAsWritten(text);
  const plain = spellOut(masked);
  if (plain === masked) return masked;
  const plainMasked = maskAsWritten(plain);
  return plainMasked === plain ? masked : plainMasked;
}

const byShapeAndLabel = (text: string): string => maskLabelled(maskShapes(text));

function byBothRules(text: string): string {
  const masked = byShapeAndLabel(text);
  const withPins = mentionsPassword(masked);
  const hasCue = withPins || mentionsSecret(masked) || COMMAND_OR_CONNECTION.test(masked) || LOGIN_WORD.test(masked);
  return hasCue ? maskCredentials(masked, withPins) : masked;
}

// A code such as "oauth2TokenExpired" is not its own cue.
const ONE_WORD = /^\w[\w.-]*$/;

/** A user's text with `***` for each password, token, secret, URL, media id and identity number. */
export function mask(text: string): string {
  if (!mayHoldSecret(text)) return text;
  return throughEscapes(text, ONE_WORD.test(text) ? byShapeAndLabel : byBothRules);
}

/** Masks by the first rule only. It is for a template's words, which may speak of a password beside a harmless id. */
export function maskEvident(text: string): string {
  return mayHoldSecret(text) ? throughEscapes(text, byShapeAndLabel) : text;
}
