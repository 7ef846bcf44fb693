import { type ClientOptions, createClient, type InboxClient, type Token } from '../client.js';
import { withTimeout } from '../timeout.js';

/** The client's options, and a way to tell one user from the next. */
export interface SessionOptions extends ClientOptions {
  /**
   * Returns who is signed in. Without it that is read off the token, and a new opaque token, or a JWT with
   * other claims, counts as a new user: the inbox empties and loads again.
   */
  getUserId?(): string | number | null | undefined;
}

const RENEWED_CLAIMS = new Set(['exp', 'iat', 'nbf', 'jti']);

/** What stays the same when a JWT is renewed, or undefined for an opaque token. Any claim may be the user's id. */
function lastingClaims(token: string): string | undefined {
  try {
    const claims = atob((token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/'));
    // As strings, long numbers escape the rounding that would make two users one.
    const exact = claims.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (text, number) =>
      number ? `"${text}"` : text,
    );
    return JSON.stringify(JSON.parse(exact), (name, value) => (RENEWED_CLAIMS.has(name) ? undefined : value));
  } catch {
    return undefined;
  }
}

/** A short number that stands for a text. It keeps tokens and claims out of the browser's storage. */
function hash(text: string): number {
  return [...text].reduce((sum, character) => Math.imul(sum ^ character.charCodeAt(0), 16_777_619), 0);
}

/** Notices when the host's token starts to belong to somebody else. */
export class Session {
  /** Goes up with each change of user. What began in an earlier epoch must be dropped. */
  epoch = 0;
  #user: string | undefined;
  #renewal: Promise<Token> | undefined;

  constructor(
    private readonly options: SessionOptions,
    private readonly onChange: () => void,
  ) {}

  /** Tells users apart without naming them. */
  get userHash(): number {
    return hash(this.#user ?? '');
  }

  /** Forgets the user. */
  end(): void {
    this.epoch++;
    this.#user = undefined;
    this.#renewal = undefined;
    this.onChange();
  }

  /** A client that can only ever speak for the present user, or undefined if the host has no token. */
  async connect(): Promise<InboxClient | undefined> {
    const asked = this.epoch;
    let token = await withTimeout(async () => this.options.getToken({ renew: false }));
    // A token that was slow in coming may be the last user's.
    if (asked !== this.epoch) return this.connect();
    this.#identify(token, false);
    if (!token) return undefined;
    const epoch = this.epoch;
    const getToken = async ({ renew }: { renew: boolean }): Promise<Token> => {
      if (renew && epoch === this.epoch) {
        token = await this.#renew();
        if (epoch === this.epoch) this.#identify(token, true);
      }
      return epoch === this.epoch ? token : undefined;
    };
    return createClient({ ...this.options, getToken });
  }

  /** A click and a poll that are refused at the same time wait for the same new token. */
  #renew(): Promise<Token> {
    this.#renewal ??= Promise.resolve(this.options.getToken({ renew: true })).finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  #identify(token: Token, renewed: boolean): void {
    // Without a token nobody else has signed in. The same user may be back in a moment.
    if (!token) return;
    const named = this.options.getUserId?.()?.toString() ?? lastingClaims(token);
    const user = named ?? token;
    // An opaque token tells nothing, but one that the host gave as a renewal is the same user's.
    const continues = renewed && named === undefined;
    if (this.#user !== undefined && user !== this.#user && !continues) this.end();
    this.#user = user;
  }
}
