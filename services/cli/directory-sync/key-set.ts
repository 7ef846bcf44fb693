import { hash } from 'node:crypto';

const SLOT_WORDS = 4;
const FIRST_SLOTS = 1024;
const MAX_LOAD = 0.8;
const GROWTH = 1.5;

/** Where a key was first seen, and a checksum of what it came with. */
export interface Occurrence {
  line: number;
  checksum: number;
}

function wordAt(digest: string, start: number): number {
  let word = 0;
  for (let index = start; index < start + 4; index++) word = word * 256 + digest.charCodeAt(index);
  return word;
}

/**
 * The keys of a file, as a hash table of their 64-bit digests. A million UUIDs take about 25 MB here, and over 100 MB
 * in a `Map`. Two of a million keys have the same digest in one file out of 30 million.
 */
export class KeySet {
  /** Each slot is the digest's two halves, the line and the checksum. A free slot has the line 0. */
  private words = new Uint32Array(FIRST_SLOTS * SLOT_WORDS);
  private size = 0;

  has(key: string): boolean {
    const digest = hash('sha256', key, 'binary');
    return this.words[this.findSlot(wordAt(digest, 0), wordAt(digest, 4)) + 2] !== 0;
  }

  /** Adds a key, or returns its earlier occurrence. Lines count from 1. */
  add(key: string, line: number, checksum = 0): Occurrence | undefined {
    if (this.size * SLOT_WORDS >= this.words.length * MAX_LOAD) this.grow();
    const digest = hash('sha256', key, 'binary');
    const [high, low] = [wordAt(digest, 0), wordAt(digest, 4)];
    const slot = this.findSlot(high, low);
    const earlierLine = this.words[slot + 2];
    if (earlierLine) return { line: earlierLine, checksum: this.words[slot + 3] as number };
    this.words.set([high, low, line, checksum], slot);
    this.size++;
    return undefined;
  }

  /** The offset of the slot that holds a digest, or of the free one where it belongs. */
  private findSlot(high: number, low: number): number {
    const { words } = this;
    let slot = (low * SLOT_WORDS) % words.length;
    while (words[slot + 2] !== 0 && (words[slot] !== high || words[slot + 1] !== low)) {
      slot = (slot + SLOT_WORDS) % words.length;
    }
    return slot;
  }

  private grow(): void {
    const old = this.words;
    this.words = new Uint32Array(Math.ceil((old.length / SLOT_WORDS) * GROWTH) * SLOT_WORDS);
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (old[from + 2] === 0) continue;
      const to = this.findSlot(old[from] as number, old[from + 1] as number);
      for (let word = 0; word < SLOT_WORDS; word++) this.words[to + word] = old[from + word] as number;
    }
  }
}
