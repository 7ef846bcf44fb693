// Secrets that are known by their shape alone. Each pattern either is bounded, or starts only where a run of its
// characters starts, so that no input makes it slow.
import { maskTokens } from './tokens.js';
import { anyOf, looksLikeCredential, MASK, PATH_OR_FILE, WORD_START } from './words.js';

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g;

// Any ending would take "node.js/npm" for an address.
const TOP_LEVEL_DOMAIN = anyOf(
  /com|net|org|gov|edu|info|biz|dev|app|cloud|top|xyz|vip|site|shop|store|tech|link|club|ltd/,
  /cn|hk|mo|tw|sg|jp|kr|my|in|au|uk|de|fr|eu|ru|us|ca|io|ai|co|me|cc|tv/,
);
const URL_START = anyOf(
  /[a-z][a-z\d+-]{0,31}(?::(?:\\{0,7}\/){2}|%3A%2F%2F)|https?：\/\//,
  /\b(?:mailto:|javascript:|magnet:\?|tel:(?=\+)|data:[a-z]{4,11}\/(?=[\w.+-]{1,80}[;,]))/,
  /(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?\/(?=[a-z])/,
  /(?<![\w.@-])www\.(?=[a-z\d])/,
  new RegExp(`(?<![\\w.@-])[a-z\\d][a-z\\d.-]*\\.${TOP_LEVEL_DOMAIN}(?::\\d{1,5})?/(?=\\w)`),
);
// Printable ASCII without quotes and angle brackets, and JSON's escapes for "/" and "&".
const URL_CHARACTER = anyOf(/[!#-&(-;=?-[^-~]/, /\](?!\](?:>|\\|&gt;))/, /\\{1,7}(?:\/|u0026|u003d)/);
// Chinese belongs to a URL only if more of the URL follows: ".../合同.pdf?sign=x", but not ".../a请处理".
const URL_WORD = /[\u00c0-\u1fff\u3040-\ud7ff]{1,100}(?=[\w()-]{0,40}(?:[/?&#=]\S|\.[a-z\d]))/.source;
/** A link, with or without its scheme. */
export const URL = new RegExp(`${URL_START}(?:${URL_CHARACTER}|${URL_WORD})+(?<![.,;:!?)\\]}])`, 'gi');

// "ASP.NET/IIS" and "Socket.IO/WebSocket" name products, and "example.com/MX/IN" is a DNS query.
const NO_URL =
  /^(?:[Aa]sp\.net|[Ss]ocket\.io|[A-Z]\w*\.(?:NET|Net|IO|AI))\/[A-Za-z][\w#+]*(?:[./][A-Za-z]+)?$|^[A-Z]\w*\.(?:net|io|ai)\/[A-Z][A-Za-z]*$|^[\w.-]+\/(?:[A-Z]+\/)?IN$/;

const CREDENTIALS = /((?:bearer|basic)(?:[ \t]{1,8}|%20))([\w.~+/-]*[\w~+/-]=*)/gi;
const PLAIN_BEARER = /^(?!tokens?$|auth|cred|sche|head).{6,}(?<!ed|ing|lid)$/i;

function isCredential(scheme: string, word: string): boolean {
  if (/^basic/i.test(scheme)) return /^[ -9;-~]+:[ -~]*$/.test(Buffer.from(word, 'base64').toString());
  return looksLikeCredential(word) || (scheme.startsWith('Bearer') && PLAIN_BEARER.test(word));
}

// Province, county, date of birth, serial number and check digit; the groups may be set apart.
const RESIDENT_NUMBER =
  /(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{4}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])[ -]?\d{3}[\dXx](?![A-Za-z\d])/;
const RESIDENT_ID = new RegExp(`(?:${WORD_START}|(?<=ID|No))${RESIDENT_NUMBER.source}`, 'g');
const ORDER_LABEL =
  /(?:订单|单号|流水号|(?<![a-z])(?:order|trade)|Order|Trade|(?<![A-Z])(?:ORDER|TRADE))[_ ]?(?:编?号|[Nn][Oo]\.?|[Nn]umber|NUMBER|[Ii][Dd])?[\s\\"'“:：=#为是]{0,8}$/;

/** An order number may have a date in the same place, but a recent one. With such a date the check digit decides. */
function maskResidentId(number: string, index: number, text: string): string {
  if (ORDER_LABEL.test(text.slice(Math.max(0, index - 24), index))) return number;
  const digits = number.replace(/[ -]/g, '');
  if (Number(digits.slice(6, 10)) < 2015 || /x$/i.test(digits)) return MASK;
  return [...digits].reduce((sum, digit) => (sum * 2 + Number(digit)) % 11, 0) === 1 ? MASK : number;
}

const DOCUMENT = anyOf(
  /(?:id(?<![a-z]id)|identity)[_ -]?(?:card|document|(?=no|num))|(?:national|resident|citizen)[_ -]?id/,
  /passport|ssn|social security|cert(?=_?no)|driver'?s?[_ ]licen[cs]e/,
  /身份[证證]件?|[证證]件|[护護]照|通行证|驾驶证|驾照|居住证|军官证|台胞证|回乡证|社保卡/,
);
const BEFORE_NUMBER =
  /(?:[_ -]?(?:number|num|no|id)|编?[号號][码碼]?)?(?:[^\p{L}\d,，;；。]|[是为為]|is|value|%22|%3[AD]|u003e|CDATA|quot;|gt;){0,20}?/u;
const NUMBER =
  /(?<!%\d?)(?!\d{4}-\d\d-\d\d(?!\d))(?:[a-z]{0,3}\d{3,18}(?:[ -]\d{2,8}){1,4}x?|(?=[a-z]{0,4}[\d０-９])[a-z\d０-９]{6,24})(?:\([\da]\))?/;
const DOCUMENT_NUMBER = new RegExp(`(${DOCUMENT}${BEFORE_NUMBER.source})${NUMBER.source}`, 'giu');
const DOCUMENT_ELEMENT = new RegExp(`(<${DOCUMENT}\\w{0,8}>(?:<!\\[CDATA\\[)?)[^<\\]]+`, 'gi');

// A password in a connection string that has no scheme, or in the arguments of a well-known client.
// PgBouncer's "db/user@10.0.0.1:5432" has none, and nor has a mail server's "from=<user@host>".
const USER_AND_PASSWORD =
  /((?<![\w.-])[A-Za-z_][\w.-]{0,63}(?::(?![^\s@:]{0,64}:)|\/(?![\w.-]{1,64}@[\d.]{7,15}:(?:\d{5}|[56]432)\b(?!\/))))([^\s:"']{1,128})(?<!=<[\w.+-]+)(?=@(?:(\w+\(|\*\*\*|(?!sha256:)[\w.-]{0,100}[:/]\w)|\w))/g;
const maskPassword = (all: string, user: string, word: string, server?: string): string =>
  server || looksLikeCredential(word) ? user + MASK : all;
const PASSWORD_ARGUMENT =
  /(\b(?:(?:mysql|mariadb)\w{0,8}[ "'][^\n]{0,200}?(?<=[ "'])-p(?!["'],)|sshpass -p ?|redis-cli [^\n]{0,200}?(?<= )-a |curl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,64}:))(?:"[^"]*"|'[^']*'|[!#-&(-~]+)/g;

// A setting whose name ends like a secret's, as STRIPE_KEY does. Most keys that are no secret say what they are for.
const SETTING =
  /((?:key(?<=[a-z\d][_.-]?key)(?<!(?:primary|foreign|unique|sort|partition|cache|routing|object|config|idempotency|dedupe?|public|issue|(?<!esc)row|(?<![a-z][_.-]?)(?:start|end))[_.-]?key)|_(?:pw|pin|psk|pat|auth|salt|creds))(?:_?\d)?\\{0,7}["']? ?[:=] ?\\{0,7}["']?)([\w+/@#$%^*!~.-]*[\w+/@#$%^*!~-]={0,2})/gi;
const isSecretSetting = (value: string): boolean => looksLikeCredential(value) && !PATH_OR_FILE.test(value);

/** Masks private keys and URLs, which may hold any other shape, and then credentials, tokens and identity numbers. */
export function maskShapes(typed: string): string {
  let text = typed.replace(PRIVATE_KEY, MASK);
  // A pattern that starts by looking behind is slow, so it runs only on a text that has a part of it.
  if (/\/|%2F|:\S|www\./i.test(text)) text = text.replace(URL, (url) => (NO_URL.test(url) ? url : MASK));
  text = text.replace(PASSWORD_ARGUMENT, `$1${MASK}`);
  if (text.includes('@')) text = text.replace(USER_AND_PASSWORD, maskPassword);
  text = text.replace(CREDENTIALS, (all, scheme, word) => (isCredential(scheme, word) ? scheme + MASK : all));
  text = maskTokens(text).replace(SETTING, (all, name, word) => (isSecretSetting(word) ? name + MASK : all));
  if (/\d\d\d\d\d\d/.test(text)) text = text.replace(RESIDENT_ID, maskResidentId);
  return text.replace(DOCUMENT_ELEMENT, `$1${MASK}`).replace(DOCUMENT_NUMBER, `$1${MASK}`);
}
