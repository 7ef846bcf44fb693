/** What stands where a secret was. */
export const MASK = '***';

/** Ends any secret that has begun. Stored text never holds it. */
export const FIELD_END = '\0';

/** Joins patterns into one that matches any of them. */
export function anyOf(...patterns: RegExp[]): string {
  return `(?:${patterns.map((pattern) => pattern.source).join('|')})`;
}

/** How a program writes that there is no value. */
export const NO_VALUE = /null|nil|<nil>?|none|undefined|true|false/;

/** Words that follow a label in an ordinary sentence: "token: expired", "refresh token: connection refused". */
export const ORDINARY_WORD = new RegExp(
  `^${anyOf(
    NO_VALUE,
    /empty|blank|unset|unknown|n\/a|ok|okay|fine|good|bad|wrong|old|new|stale/,
    /(?:in)?(?:valid|correct|active|secure|complete)|(?:un)?(?:available|authori[sz]ed|expected|changed|safe)/,
    /expired?|expires|expiring|missing|required|optional|mandatory|revoked|rejected|denied|refused|forbidden|locked/,
    /disabled|malformed|mismatch|weak|strong|short|long|different|compromised|leaked|rotated|updated|reset|set|due/,
    /error|failed|failure|timeout|timed|unable|cannot|can't|could|must|should|please|too|not|no|is|was|has|the|an?/,
    /connection|context|rpc|dial|read|request|response|server|status|http|get|post|eof|pending|approved|granted/,
    /tokens?|signature|authentication|authorization|credentials?/,
  )}$`,
  'i',
);

/** Whether a word looks generated or made up: it has a digit, a symbol or a capital inside, and is no date or quantity. */
export function looksSecret(word: string): boolean {
  if (/^(?:\d{4}[-/.]\d\d?[-/.]\d\d?(?:T.{5,30})?|\d{1,5}-?[a-z]{1,7}s|[\d:]{2,5}:\d\d|[a-z]+_[a-z_]+)$/.test(word)) {
    return false;
  }
  return /[\d０-９@#$%^&*+=~]|[a-z][A-Z].{0,40}[a-z][A-Z]|!./.test(word) || /^(?:[A-Za-z]{20}|[A-Z]{14})/.test(word);
}
