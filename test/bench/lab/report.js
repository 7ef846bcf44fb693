import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, machine, release, totalmem, type } from 'node:os';
import { findNats } from '../../../dist/shared/local-servers/programs.js';
import { runProgram } from './processes.js';

/** The value that this share of the values does not exceed. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export function median(values) {
  return (
    (percentile(values, 0.5) -
      percentile(
        values.map((value) => -value),
        0.5,
      )) /
    2
  );
}

/** A figure with three significant digits, or as a whole number if it has more. */
export function figure(value) {
  return value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** One field of every run's result. */
export const each = (results, field) => results.map((result) => result[field]);

/** A scenario's Markdown table, printed a row at a time. */
export class Table {
  notes = [];
  #started = false;

  /** Prints the median of the runs. `atLeast` or `atMost` bounds the `ratio` if there is one, and else the median. */
  row(name, runs, unit, { ratio, atLeast, atMost } = {}) {
    if (!this.#started) console.log('| | Median | Runs | Ratio | Must reach | Met |\n|---|--:|--:|--:|--:|---|');
    this.#started = true;
    const judged = ratio ?? median(runs);
    const bound = atLeast ?? atMost;
    const must = bound && `${atLeast ? '≥' : '≤'} ${figure(bound)}${ratio === undefined ? ` ${unit}` : 'x'}`;
    const met = bound && ((atLeast ? judged >= atLeast : judged <= atMost) ? 'yes' : '**no**');
    const cells = [name, `${figure(median(runs))} ${unit}`, runs.map(figure).join(' / '), ratio && `${figure(ratio)}x`];
    console.log(`| ${[...cells, must, met].join(' | ')} |`);
  }

  /** Prints a row for each field of the runs' results. */
  rows(runs, unit, prefix = '') {
    for (const name of Object.keys(runs[0])) this.row(prefix + name, each(runs, name), unit);
  }

  /** Prints each contender's rate, with Belfry's ratio to it and the least that this must be. */
  contest(rates, unit, musts = {}) {
    for (const [name, runs] of Object.entries(rates)) {
      const ratio = median(rates.Belfry) / median(runs);
      this.row(name, runs, unit, name === 'Belfry' ? {} : { ratio, atLeast: musts[name] });
    }
  }

  /** Adds a line below the table. */
  note(text) {
    this.notes.push(`- ${text}`);
  }
}

/** Prints the hardware, the versions and the settings. */
export async function printSetting({ admin, options, size }) {
  const settings = await admin.value(`
    SELECT string_agg(name || '=' || current_setting(name), ', ' ORDER BY name) FROM pg_settings
    WHERE name ~ '^(fsync|synchronous_commit|full_page_writes|autovacuum|shared_buffers|max_wal_size|work_mem|jit)$'`);
  const { dependencies } = JSON.parse(readFileSync(new URL('../peers/package.json', import.meta.url)));
  const listed = (object) => Object.entries(object).map((pair) => pair.join(' '));
  const nats = (await runProgram(await findNats(), ['--version'])).trim();
  console.log(`## npm run bench -- ${process.argv.slice(2).join(' ')}

- Machine: ${availableParallelism()} cores (${machine()}, model ${cpus()[0]?.model}), ${figure(totalmem() / 2 ** 30)} GiB, ${type()} ${release()}, shared by servers and load
- Versions: Node ${process.versions.node}, PostgreSQL ${await admin.value('SHOW server_version')}, ${nats}, ${listed(dependencies).join(', ')}
- PostgreSQL: ${settings}
- Sizes: ${listed(size).join(', ')}; medians of ${options.runs}${options.profile ? '; slowed by profiling' : ''}`);
}
