import { Assembler } from 'stream-json/core/assembler.js';
import { jsonParser, type Token } from 'stream-json/core/parser.js';
import { stringer } from 'stream-json/core/stringer.js';
import { LIMITS } from '../../shared/contract/constants.js';
import { UsageError } from '../../shared/contract/errors.js';

/** One event of a file, not yet checked. */
export interface FileEvent {
  /** The line on which it starts. */
  line: number;
  value: unknown;
  /** Its `data` as JSON with every digit, where `value` has rounded a large integer. */
  data: string;
}

// Leaves room for indentation. Without a limit, one missing brace would pull the rest of the file into memory.
const MAX_EVENT_CHARACTERS = 16 * LIMITS.eventBytes;

// stream-json tells no positions, so it is given pieces that end wherever a line or an event may end.
const PIECES = /[^}\r\n]*(?:}|\r\n?|\n)|[^}\r\n]+/g;

/** Where the parser is, when it is not inside an event. */
type Place = 'fileStart' | 'topLevel' | 'arrayStart' | 'afterItem' | 'afterComma';

/** For each place, the characters that may come next, and the place that each leads to. A "{" starts an event. */
const TRANSITIONS: Record<Place, Record<string, Place>> = {
  fileStart: { '{': 'topLevel', '[': 'arrayStart' },
  topLevel: { '{': 'topLevel', '[': 'arrayStart' },
  arrayStart: { '{': 'afterItem', ']': 'topLevel' },
  afterItem: { ',': 'afterComma', ']': 'topLevel' },
  afterComma: { '{': 'afterItem' },
};

const SYNTAX_HINT = 'Look for a missing or extra comma, quote or brace, a comment, or NaN.';

const notJson = (line: number, hint: string): UsageError =>
  new UsageError(`Line ${line}: the event that starts here is not valid JSON. ${hint}`);

/**
 * Reads the events of one object, an array or a sequence of objects, however they are spread over lines.
 * It takes the text in chunks, and holds no more than one event.
 */
export class EventParser {
  /** The line that has been reached. */
  line = 1;
  #afterCarriageReturn = false;
  #place: Place = 'fileStart';
  /** The event whose closing brace has not been read yet. */
  #event: { line: number; characters: number; inData: boolean; data: string[] } | undefined;
  readonly #tokenize = jsonParser({ jsonStreaming: true, streamValues: false, maxDepth: Number.POSITIVE_INFINITY });
  readonly #assembler = new Assembler();
  readonly #stringify = stringer({ useValues: true });

  /** Yields the events that end in this chunk. */
  *parse(chunk: string): Generator<FileEvent> {
    for (const piece of chunk.match(PIECES) ?? []) {
      const event = this.#readEvent(this.#event ? piece : this.#skipToEvent(piece));
      if (event) yield event;
      // A line ends with LF, CR or CRLF, and a chunk may end within a CRLF.
      const last = piece.at(-1);
      if (last === '\r' || (last === '\n' && !(this.#afterCarriageReturn && piece === '\n'))) this.line++;
      this.#afterCarriageReturn = last === '\r';
    }
  }

  /** Throws if the text was empty, or ended too early. */
  end(): void {
    if (this.#place === 'fileStart') throw new UsageError('The input is empty.');
    if (this.#event) throw notJson(this.#event.line, SYNTAX_HINT);
    if (this.#place !== 'topLevel') throw this.#unexpected('the end of the input');
  }

  /** Passes the brackets and commas between events, and returns the rest of the piece. */
  #skipToEvent(piece: string): string {
    // This also skips a byte order mark, which joined files have in the middle.
    for (let rest = piece.trimStart(); rest !== ''; rest = rest.slice(1).trimStart()) {
      const character = rest.charAt(0);
      const next = TRANSITIONS[this.#place][character];
      if (!next) throw this.#unexpected(`"${character}"`);
      this.#place = next;
      if (character !== '{') continue;
      this.#event = { line: this.line, characters: 0, inData: false, data: [] };
      return rest;
    }
    return '';
  }

  /** Adds a piece to the open event, if there is one, and returns the event if that completes it. */
  #readEvent(piece: string): FileEvent | undefined {
    const event = this.#event;
    if (!event) return undefined;
    event.characters += piece.length;
    if (event.characters > MAX_EVENT_CHARACTERS) {
      throw notJson(event.line, 'It is never closed, or is far over the limit of 256 KiB.');
    }
    const assembler = this.#assembler;
    for (const token of this.#tokensOf(piece, event.line)) {
      if (token.name === 'keyValue' && assembler.depth === 1) {
        event.inData = token.value === 'data';
        if (event.inData) event.data = [];
      } else if (event.inData && !(token.name === 'endObject' && assembler.depth === 1)) {
        event.data.push(this.#stringify(token) as string);
      }
      assembler.consume(token);
    }
    if (!assembler.done) return undefined;
    this.#event = undefined;
    return { line: event.line, value: assembler.current, data: event.data.join('') || 'null' };
  }

  #tokensOf(piece: string, line: number): Token[] {
    try {
      const tokens = this.#tokenize(piece);
      return typeof tokens === 'symbol' ? [] : tokens.values;
    } catch {
      throw notJson(line, SYNTAX_HINT);
    }
  }

  #unexpected(found: string): UsageError {
    const expected = this.#place === 'afterItem' ? '"," or "]" after an event' : 'an event, which is a JSON object';
    const after = this.#place === 'afterComma' ? ' after a comma' : '';
    const hint = this.#place === 'fileStart' ? ' To load CSV into the directory, use "belfry directory sync".' : '';
    return new UsageError(`Line ${this.line}: expected ${expected}, but found ${found}${after}.${hint}`);
  }
}
