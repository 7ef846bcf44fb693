// Three people, two organisations and a few tasks.
import { readFile } from 'node:fs/promises';
import { addComment, addTask, setLanguage } from './tasks.mjs';

const developer = { id: '1', name: 'Web Developer', language: 'en' };
const owner = { id: '2', name: 'Product Owner', language: 'de' };
const tester = { id: '3', name: 'Test Engineer', language: 'zh' };

const ORGS = [
  { id: 'org-1', name: 'Studio', members: [developer, owner, tester] },
  { id: 'org-2', name: 'Workshop', members: [developer, owner] },
];

/** Creates and fills the tables, unless an earlier run has. */
export async function createSample(tx) {
  const { rowCount } = await tx.query(`SELECT FROM pg_namespace WHERE nspname = 'tasks'`);
  if (rowCount) return;
  await tx.query(await readFile(new URL('schema.sql', import.meta.url), 'utf8'));

  for (const person of [developer, owner, tester]) {
    await tx.query('INSERT INTO tasks.person (id, name) VALUES ($1, $2)', [person.id, person.name]);
    await setLanguage(tx, person, person.language);
  }
  for (const { id, name, members } of ORGS) {
    await tx.query('INSERT INTO tasks.org (id, name) VALUES ($1, $2)', [id, name]);
    for (const member of members) await tx.query('INSERT INTO tasks.member VALUES ($1, $2)', [id, member.id]);
  }

  await addTask(tx, owner, 'org-1', { title: 'Release 2.0', assignee_id: developer.id });
  const signIn = await addTask(tx, developer, 'org-1', { title: 'Test the sign-in page', assignee_id: tester.id });
  await addComment(tx, tester, signIn, 'It fails on a phone.');
  await addTask(tx, developer, 'org-1', { title: 'Write the release notes', assignee_id: owner.id });
  await addTask(tx, owner, 'org-2', { title: 'Office move', assignee_id: developer.id });
}
