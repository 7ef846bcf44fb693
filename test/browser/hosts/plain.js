// Plain HTML, in which every route is another document.
import { createStore } from './store.js';

const inbox = createStore();
for (const element of document.querySelectorAll('belfry-bell, main > *')) element.inbox = inbox;
