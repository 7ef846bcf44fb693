import type { Command } from 'commander';

/** Declares `belfry catalog`. */
export function addCatalog(program: Command): void {
  const catalog = program.command('catalog').description('list the event types, or try events against them');
  catalog
    .command('list')
    .description('list the event types and their fields, those of CATALOG included')
    .option('--json', 'print JSON, with a JSON Schema for the data of each type')
    .action(async (options) => (await import('../actions/catalog-list.js')).listCatalog(options));
  catalog
    .command('check')
    .description("show the text that a file's events would give, without sending them")
    .argument('<file>', 'one event, an array or JSON Lines; "-" reads standard input')
    .option('--json', 'print JSON')
    .action(async (file, options) => (await import('../actions/catalog-check.js')).checkEvents(file, options));
}
