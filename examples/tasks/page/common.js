// Who is signed in, the product's API, and a few ways to draw.
import { WORDS } from './words.js';

const TOAST_MS = 6000;

// This stands in for your sign-in. Each tab can be another person.
const personId = new URLSearchParams(location.search).get('person') ?? '1';

/** Calls the product's own service. */
export async function call(method, path, body) {
  const response = await fetch(`/app${path}`, {
    method,
    headers: { 'x-person': personId, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** The person who is signed in, their organisations, and everybody who could sign in. */
export const session = await call('GET', '/session').catch((error) => {
  document.body.textContent = `${WORDS.en.failed} ${error.message}`;
  throw error;
});

/** The page's words in that person's language. */
export const words = WORDS[session.me.language];

/** The first element that a selector finds. */
export const $ = (selector) => document.querySelector(selector);

/** Makes an element. A string among the children becomes text, never HTML. */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A person's initials in a circle. */
export function avatar(name) {
  const initials = name.split(/\s+/, 2).map(([letter]) => letter);
  return h('span', { className: 'avatar', role: 'img', ariaLabel: name }, initials.join(''));
}

/** Shows a line for a few seconds. */
export function toast(text) {
  const line = h('p', {}, text);
  $('#toasts').append(line);
  setTimeout(() => line.remove(), TOAST_MS);
}
