// A React application.
import { createElement as h } from 'react';
import { createRoot } from 'react-dom/client';
import { startRouter } from './store.js';

const root = createRoot(document.querySelector('main'));
const record = h('article', null, h('h1', null, 'Refund'), h('button', { type: 'button' }, 'Pay out'));
startRouter((showsRecord) => root.render(showsRecord ? record : h('belfry-center', { inbox: host.inbox })));
document.querySelector('belfry-bell').inbox = host.inbox;
