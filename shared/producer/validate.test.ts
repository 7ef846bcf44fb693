import { expect, it } from 'vitest';
import { builtIn, defineCatalog } from '../catalog/index.js';
import { createProducer } from './producer.js';

it('validates an event in every language of its entry', () => {
  const alert = builtIn['system.alert'];
  const de = (data) => ({ title: data.title, body: `Für ${data.misspelt}` });
  const catalog = defineCatalog({ entries: { 'system.alert': { ...alert, text: { ...alert.text, de } } } });
  const event = { event_id: 'e', type: 'system.alert', data: { title: 'T', message: 'M' } };
  expect(() => createProducer().validate(event)).not.toThrow();
  expect(() => createProducer({ catalog }).validate(event)).toThrow('left a hole in the body');
});
