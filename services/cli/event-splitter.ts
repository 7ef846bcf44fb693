import { LIMITS } from '../../shared/contract/constants.js';
import { UsageError } from '../../shared/contract/errors.js';
import { dataAsWritten } from './event-data.js';

/** One event of a file, not yet checked. */
export interface FileEvent {
  /** The line on which it starts. */
  line: number;
  value: Record<string, unknown>;
  /** Its `data` as written, without the spacing. */
  data: string;
}

// Leaves room for indentation. Without a limit, one missing brace would pull the rest of the file into memory.
const MAX_EVENT_CHARACTERS = 16 * LIMITS.eventBytes;

/** Where the splitter is, when it is not inside an event. */
type Place = 'topLevel' | 'arrayStart' | 'afterItem' | 'afterComma';

/** For each place, the characters that may come next, and the place that each leads to. A "{" starts an event. */
const TRANSITIONS: Record<Place, Record<string, Place>> = {
  topLevel: { '{': 'topLevel', '[': 'arrayStart' },
  arrayStart: { '{': 'afterItem', ']': 'topLevel' },
  afterItem: { ',': 'afterComma', ']': 'topLevel' },
  afterComma: { '{': 'afterItem' },
};

/** An event whose closing brace has not been read yet. */
interface OpenEvent {
  line: number;
  text: string;
  depth: number;
  inString: boolean;
  escaped: boolean;
}

const notJson = (line: number, hint: string): UsageError =>
  new UsageError(`Line ${line}: the event that starts here is not valid JSON. ${hint}`);

function parseEvent({ line, text }: OpenEvent): FileEvent {
  try {
    return { line, value: JSON.parse(text), data: dataAsWritten(text) };
  } catch {
    // The parser's own message would quote the event.
    throw notJson(line, 'Look for a missing or extra comma or quote, a comment, or NaN.');
  }
}

/**
 * Finds the events of one object, an array or a sequence of objects, however they are spread over lines.
 * It takes the text in chunks, and holds no more than one event.
 */
export class EventSplitter {
  /** The line that has been reached. */
  line = 1;
  #afterCarriageReturn = false;
  #isEmpty = true;
  #place: Place = 'topLevel';
  #event: OpenEvent | undefined;

  /** Yields the events that end in this chunk. */
  *split(chunk: string): Generator<FileEvent> {
    let index = 0;
    while (index < chunk.length) {
      const event = this.#event;
      if (!event) {
        this.#readBetweenEvents(chunk.charAt(index++));
        continue;
      }
      const end = this.#readEvent(event, chunk, index);
      event.text += chunk.slice(index, end);
      index = end;
      if (event.text.length > MAX_EVENT_CHARACTERS)
        throw notJson(event.line, 'It is never closed, or is far over the limit of 256 KiB.');
      if (event.depth > 0) return;
      this.#event = undefined;
      yield parseEvent(event);
    }
  }

  /** Throws if the text was empty, or ended too early. */
  end(): void {
    if (this.#isEmpty) throw new UsageError('The input is empty.');
    if (this.#event) throw notJson(this.#event.line, 'It is never closed: look for a missing quote or brace.');
    if (this.#place !== 'topLevel') throw this.#unexpected('the end of the input');
  }

  #readBetweenEvents(character: string): void {
    this.#countLine(character);
    // This also skips a byte order mark, which joined files have in the middle.
    if (/\s/.test(character)) return;
    const next = TRANSITIONS[this.#place][character];
    if (!next) throw this.#unexpected(`"${character}"`);
    this.#place = next;
    this.#isEmpty = false;
    if (character === '{') this.#event = { line: this.line, text: '{', depth: 1, inString: false, escaped: false };
  }

  /** Returns the index after the event's closing brace, or the chunk's length if the event goes on. */
  #readEvent(event: OpenEvent, chunk: string, start: number): number {
    let index = start;
    while (index < chunk.length && event.depth > 0) {
      const character = chunk.charAt(index++);
      this.#countLine(character);
      if (event.escaped) event.escaped = false;
      else if (character === '"') event.inString = !event.inString;
      else if (event.inString) event.escaped = character === '\\';
      else if (character === '{') event.depth++;
      else if (character === '}') event.depth--;
    }
    return index;
  }

  /** A line ends with LF, CR or CRLF. */
  #countLine(character: string): void {
    if (character === '\r' || (character === '\n' && !this.#afterCarriageReturn)) this.line++;
    this.#afterCarriageReturn = character === '\r';
  }

  #unexpected(found: string): UsageError {
    const expected = this.#place === 'afterItem' ? '"," or "]" after an event' : 'an event, which is a JSON object';
    const after = this.#place === 'afterComma' ? ' after a comma' : '';
    return new UsageError(`Line ${this.line}: expected ${expected}, but found ${found}${after}.`);
  }
}
