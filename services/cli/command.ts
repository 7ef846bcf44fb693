// Every start loads this module and all of commands/, so they import no library but Commander until a command runs.
import { Command as BaseCommand, CommanderError, InvalidArgumentError, type Option } from 'commander';
import { UsageError } from '../../shared/contract/errors.js';
import type { Operator } from './operator.js';
import type { Terminal } from './terminal.js';

const MAX_LIMIT = 10_000;

/** The parser of an option that takes a whole number. */
export function wholeNumber(least: number, most = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number${most < Infinity ? ` from ${least} to ${most}` : ''}.`);
  };
}

/** Throws unless exactly one of the named options is given, and is not empty. */
export function checkOneOf<Options>(options: Options, ...names: (keyof Options & string)[]): void {
  const given = names.map((name) => options[name]).filter((value) => value !== undefined);
  if (given.length === 1 && given[0] !== '') return;
  const flags = names.map((name) => `--${name}`);
  throw new UsageError(`Give one of ${flags.slice(0, -1).join(', ')} and ${flags.at(-1)}.`);
}

/** The entities, for a command that is running. */
export function loadEntities(): Promise<typeof import('../../shared/postgres/entities/index.js')> {
  return import('../../shared/postgres/entities/index.js');
}

/** A command of `belfry`, with the options that several have. */
export class Command extends BaseCommand {
  constructor(
    name: string | undefined,
    private readonly terminal: Terminal,
  ) {
    super(name);
  }

  override createCommand(name?: string): Command {
    return new Command(name, this.terminal);
  }

  /** Refuses an option that is given twice, of which Commander would silently keep the last. */
  override addOption(option: Option): this {
    let given = false;
    this.on(`option:${option.name()}`, () => {
      if (given) this.error(`error: option '${option.flags}' is given twice`);
      given = true;
    });
    return super.addOption(option);
  }

  /** Adds `--json`, which `Operator.print` obeys. */
  jsonOption(description = 'print JSON'): this {
    return this.option('--json', description);
  }

  /** Adds `--operator`, which `Operator.audit` records. */
  operatorOption(): this {
    return this.option('--operator <name>', 'your name in the audit; by default BELFRY_OPERATOR, or your login');
  }

  /** Adds `--limit`, for a command that prints a list. */
  limitOption(description: string, byDefault: number): this {
    return this.option('--limit <count>', description, wholeNumber(1, MAX_LIMIT), byDefault);
  }

  /** Adds `--account` and `--customer`, which `readPerson` reads. */
  personOptions(): this {
    return this.option('--account <id>', 'a back-office account').option('--customer <id>', 'a customer');
  }

  /** Adds the argument and the options that select stored events. */
  selectionOptions(): this {
    return this.argument('[event_id]').option('--type <type>', 'all of this type').option('--all', 'all of every type');
  }

  /** Sets the command's work, which gets an `Operator`, then the arguments, then the options. */
  operate<Args extends unknown[]>(work: (operator: Operator, ...args: Args) => Promise<void>): this {
    return this.action(async (...args) => {
      const { Operator } = await import('./operator.js');
      const operator = new Operator(this.name(), this.opts(), this.terminal);
      try {
        await work(operator, ...(args as Args));
      } finally {
        await operator.close();
      }
      if (operator.exitCode !== 0) throw new CommanderError(operator.exitCode, 'belfry.failed', 'It has said why.');
    });
  }
}
