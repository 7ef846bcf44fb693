// The product's page. `#/ORG` shows an organisation, `#/ORG/TASK` one of its tasks, and `#/ORG/inbox` the centre.
import { $, avatar, call, h, session, toast, words } from './common.js';
import { startNotifications } from './notifications.js';

const { me, people, orgs } = session;
let orgId;
let pageId;
let tasks = [];

const notifications = startNotifications({
  navigate,
  onArrive: () => loadTasks().catch(console.error),
  isOpen: (taskId) => tasks.some((task) => task.id === taskId && !task.done),
  complete: (taskId) => attempt(() => change(`/${taskId}/complete`, {})),
});

/** Tells the user if something fails. */
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    toast(`${words.failed} ${error.message}`);
  }
}

function navigate(route) {
  if (route !== location.hash) history.pushState(null, '', route);
  return attempt(open);
}

/** Shows what the address names. */
async function open() {
  const [, wantedOrg, wantedPage] = location.hash.split('/');
  const lastOrgId = orgId;
  orgId = (orgs.find((org) => org.id === wantedOrg) ?? orgs[0]).id;
  pageId = orgId === wantedOrg ? wantedPage : undefined;
  if (orgId !== lastOrgId) {
    tasks = [];
    drawOrg();
    drawTasks();
  }
  await loadTasks();
  if (tasks.some((task) => task.id === pageId)) await notifications.clearTask(pageId);
}

async function loadTasks() {
  const askedFor = orgId;
  const loaded = await call('GET', `/orgs/${orgId}/tasks`);
  if (askedFor !== orgId) return;
  tasks = loaded;
  drawTasks();
}

async function change(path, body) {
  await call('POST', `/orgs/${orgId}/tasks${path}`, body);
  await loadTasks();
}

function link(route, isCurrent, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigate(route);
  }
  return h('a', { href: route, ariaCurrent: String(isCurrent), onclick }, ...children);
}

/** Replaces a list of links, and keeps the keyboard's place in it. */
function drawLinks(list, children) {
  const focused = list.querySelector('a:focus')?.href;
  list.replaceChildren(...children);
  [...list.querySelectorAll('a')].find(({ href }) => href === focused)?.focus();
}

function drawOrg() {
  const toLink = ({ id, name }) => link(`#/${id}`, id === orgId, name, notifications.orgCount(id));
  drawLinks($('#orgs'), orgs.map(toLink));
  const members = people.filter((person) => person.org_ids.includes(orgId));
  $('#add select').replaceChildren(...members.map(({ id, name }) => new Option(name, id)));
  notifications.showOrg(orgId);
}

function drawTasks() {
  const dots = notifications.showTasks(tasks.map(({ id }) => id));
  const toRow = ({ id, title, done }) =>
    h('li', {}, link(`#/${orgId}/${id}`, id === pageId, h(done ? 's' : 'span', {}, title), dots.get(id)));
  drawLinks($('#tasks'), tasks.map(toRow));

  const task = tasks.find(({ id }) => id === pageId);
  $('#heading').textContent = task?.title ?? (pageId === 'inbox' ? words.inbox : words.choose);
  $('#task').hidden = !task;
  $('#remind').hidden = $('#complete').hidden = Boolean(task?.done);
  const comments = task?.comments.map(({ author_name, text }) => h('li', {}, avatar(author_name), text)) ?? [];
  $('#comments').replaceChildren(...comments.reverse());
  notifications.showCenter(pageId === 'inbox');
}

/** Sends a form's fields, one submission at a time. */
function onSubmit(form, send) {
  const button = form.querySelector('button');
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    button.disabled = true;
    await attempt(async () => {
      await send(Object.fromEntries(new FormData(form)));
      form.reset();
    });
    button.disabled = false;
  });
}

onSubmit($('#add'), (fields) => change('', fields));
onSubmit($('#comment'), (fields) => change(`/${pageId}/comment`, fields));
onSubmit($('#complete'), () => change(`/${pageId}/complete`, {}));
onSubmit($('#remind'), async (fields) => {
  await change(`/${pageId}/remind`, fields);
  toast(words.reminderSet);
});

$('#person').append(...people.map(({ id, name }) => new Option(name, id, id === me.id, id === me.id)));
$('#person').addEventListener('change', ({ target }) => location.assign(`/?person=${target.value}`));
$('#language').value = me.language;
$('#language').addEventListener('change', ({ target }) =>
  attempt(async () => {
    await call('PUT', '/language', { language: target.value });
    location.reload();
  }),
);

document.documentElement.lang = me.language;
for (const element of document.querySelectorAll('[data-word]')) element.textContent = words[element.dataset.word];
for (const element of document.querySelectorAll('[data-label]')) element.ariaLabel = words[element.dataset.label];
addEventListener('popstate', () => attempt(open));
attempt(open);
