// The program that `startRole` runs.
const [moduleUrl, role] = process.argv.slice(2);
// A peer's own handler would wait for a graceful end, which nothing here needs.
process.on('SIGTERM', () => process.exit());
await (await import(moduleUrl))[role](process.env);
console.error('ready');
