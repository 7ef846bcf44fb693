import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from '../support/run.js';

/** A Markdown table whose first row is its header. */
export function table([header = [], ...rows]: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** Fails if the block `<!-- generated:NAME -->` of a page under docs/ holds anything else. `vitest -u` rewrites it. */
export async function expectGenerated(page: string, name: string, content: string): Promise<void> {
  const path = join(ROOT, 'docs', page);
  const block = new RegExp(`(?<=<!-- generated:${name} -->)[^]*?(?=<!-- /generated -->)`);
  const text = readFileSync(path, 'utf8');
  expect(text).toMatch(block);
  await expect(text.replace(block, () => `\n${content}\n`)).toMatchFileSnapshot(path);
}
