// A page that never changes. It only notes where it was told to go.
import { createStore } from './store.js';

const inbox = createStore(async (route) => {
  if (host.brokenRouter) throw new Error('The router is broken.');
  host.visited.push(route);
});
for (const element of document.querySelectorAll('belfry-bell, main > *')) element.inbox = inbox;
