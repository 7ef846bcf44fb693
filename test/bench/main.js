// Behind `npm run bench`. It measures what is built in dist/, and reads CPU time and memory from Linux's /proc.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Lab } from './lab/lab.js';
import { cliOf } from './lab/processes.js';
import { printSetting, Table } from './lab/report.js';
import { withTopStatements } from './lab/statements.js';
import { SCENARIOS } from './scenarios/index.js';

const FULL = { events: 100_000, rows: 2_000_000, heavy: 100_000, members: 50_000, seconds: 3 };
const QUICK = { events: 20_000, rows: 500_000, heavy: 25_000, members: 10_000, seconds: 1 };

function positive(text) {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a positive number.');
  return Number(text);
}

function builtCheckout(folder) {
  if (!existsSync(cliOf(folder))) throw new InvalidArgumentError('It is not built: run "npm ci" there.');
  return resolve(folder);
}

const program = new Command('npm run bench --')
  .option('--list', 'list the scenarios and their groups')
  .option('--only <names>', 'scenarios or groups, separated by commas (default: main; with --scale: scaling)')
  .option('--runs <n>', 'runs behind each median', positive, 3)
  .option('--slow-runs <n>', 'fewer runs for BullMQ and graphile-worker; 0 leaves them out', Number)
  .option('--seconds <n>', 'length of each run of wrk and pgbench', positive)
  .addOption(new Option('--quick', 'smaller sizes, and one run of the slow peers').implies({ slowRuns: 1 }))
  .option('--scale <factor>', 'multiply the events and the rows', positive, 1)
  .option('--no-peers', 'leave out the peers and the read baseline')
  .option('--baseline <dir>', 'also measure this built checkout of Belfry, as "previous"', builtCheckout)
  .option('--pg-boss <batch>x<workers>', "pg-boss's settings, which the scenario pg-boss-settings compares")
  .option('--data-dir <dir>', 'keep PostgreSQL here, so that later runs need not seed it')
  .option('--profile <dir>', "write the services' CPU profiles here, and print the top statements")
  .parse();
const options = program.opts();

function select(name) {
  const found = SCENARIOS.filter((scenario) => [scenario.name, ...scenario.groups, 'all'].includes(name));
  return found.length > 0 ? found : program.error(`There is no scenario or group "${name}": see --list.`);
}

function sizes() {
  const base = options.quick ? QUICK : FULL;
  const times = (size, most = Infinity) => Math.round(size * Math.min(options.scale, most));
  // More data means more recipients and events, and not a larger inbox or role.
  return {
    events: times(base.events),
    rows: times(base.rows),
    heavy: times(base.heavy, 1),
    members: times(base.members, 1),
    seconds: Math.ceil(options.seconds ?? base.seconds),
  };
}

async function run(lab, scenario) {
  const started = performance.now();
  console.log(`\n### ${scenario.name}: ${scenario.about}\n`);
  const table = new Table();
  const measure = () => lab.within(() => scenario.run(lab, table), scenario.name);
  try {
    await (options.profile ? withTopStatements(lab, measure) : measure());
  } catch (error) {
    process.exitCode = 1;
    console.log(`\n**FAILED**: ${error.stack}`);
  }
  console.log(`\n${[...table.notes, `Took ${Math.round((performance.now() - started) / 1000)} s.`].join('\n')}`);
}

if (options.list) {
  for (const { name, groups, about } of SCENARIOS) console.log(`${name.padEnd(21)}${`${groups}`.padEnd(14)}${about}`);
} else {
  const chosen = new Set((options.only ?? (options.scale > 1 ? 'scaling' : 'main')).split(',').flatMap(select));
  const lab = new Lab(options, sizes());
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => lab.release().finally(() => process.exit(1)));
  await lab.within(async () => {
    await lab.open();
    await printSetting(lab);
    for (const scenario of chosen) await run(lab, scenario);
  });
}
