import { hash } from 'node:crypto';

/** The most keys that a set can hold. */
export const MAX_KEYS = 20_000_000;

const BUCKETS = 2 ** 20;
// The words of an entry: the two halves of its digest, its occurrence, and the offset of the next entry in its bucket.
const [HIGH, LOW, LINE, CHECKSUM, NEXT, ENTRY_WORDS] = [0, 1, 2, 3, 4, 5];
const GROWTH_BYTES = 65_536;
const MAX_BYTES = MAX_KEYS * ENTRY_WORDS * Uint32Array.BYTES_PER_ELEMENT + 2 * GROWTH_BYTES;

/** Where a key was first seen, and a checksum of what it came with. */
export interface Occurrence {
  line: number;
  checksum: number;
}

type Digest = [high: number, low: number];

function digestOf(key: string): Digest {
  const bytes = hash('sha256', key, 'binary');
  let [high, low] = [0, 0];
  for (let index = 0; index < 4; index++) {
    high = high * 256 + bytes.charCodeAt(index);
    low = low * 256 + bytes.charCodeAt(index + 4);
  }
  return [high, low];
}

/**
 * The keys of a file, as a hash table of their 64-bit digests. A million keys of any length take 24 MB, and growing
 * copies nothing. Two of a million keys have the same digest in one file out of 30 million.
 */
export class KeySet {
  /** The offset of each bucket's first entry. No entry is at 0, which ends a chain. */
  private readonly buckets = new Uint32Array(BUCKETS);
  private readonly entries = new Uint32Array(new ArrayBuffer(GROWTH_BYTES, { maxByteLength: MAX_BYTES }));
  private end = ENTRY_WORDS;

  has(key: string): boolean {
    return this.find(digestOf(key)) !== 0;
  }

  /** Adds a key, or returns its earlier occurrence. */
  add(key: string, line = 0, checksum = 0): Occurrence | undefined {
    const { buckets, entries, end } = this;
    const digest = digestOf(key);
    const earlier = this.find(digest);
    if (earlier) return { line: entries[earlier + LINE] as number, checksum: entries[earlier + CHECKSUM] as number };
    if (end + ENTRY_WORDS > entries.length) entries.buffer.resize(entries.byteLength + GROWTH_BYTES);
    const [high, low] = digest;
    entries.set([high, low, line, checksum, buckets[low % BUCKETS] as number], end);
    buckets[low % BUCKETS] = end;
    this.end += ENTRY_WORDS;
    return undefined;
  }

  /** The offset of a digest's entry, or 0. */
  private find([high, low]: Digest): number {
    const { entries } = this;
    let entry = this.buckets[low % BUCKETS] as number;
    while (entry !== 0 && (entries[entry + HIGH] !== high || entries[entry + LOW] !== low)) {
      entry = entries[entry + NEXT] as number;
    }
    return entry;
  }
}
