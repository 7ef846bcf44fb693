// Reads all of `channel.unread` for the last day, in a process of its own, and prints what it saw and used.
import { createChannel } from '../../../dist/shared/channel/index.js';
import { peakMegabytes, timed } from '../lab/usage.js';

const channel = createChannel({ databaseUrl: process.env.DATABASE_URL });
const seen = { people: 0, rows: 0, counted: 0 };
const ms = await timed(async () => {
  for await (const person of channel.unread({ from: new Date(Date.now() - 86_400_000), to: new Date() })) {
    seen.people++;
    seen.counted += person.count;
    seen.rows += person.items.length;
    for await (const _ of person.older()) seen.rows++;
  }
});
await channel.close();
console.log(JSON.stringify({ seen, ms, megabytes: peakMegabytes(process) }));
