import { InvalidArgumentError, Option } from 'commander';

const MAX_LIMIT = 10_000;

function parseLimit(text: string): number {
  const limit = Number(text);
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_LIMIT) return limit;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_LIMIT}.`);
}

/** `--limit`, for a command that prints a list. */
export function limitOption(description: string, byDefault: number): Option {
  return new Option('--limit <count>', description).argParser(parseLimit).default(byDefault);
}

/** `--operator`, for a command that is audited. */
export function operatorOption(): Option {
  return new Option('--operator <name>', 'your name in the audit; by default your login').env('BELFRY_OPERATOR');
}
