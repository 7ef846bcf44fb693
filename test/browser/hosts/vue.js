// A Vue application.
import { createApp, h, ref } from 'vue';
import { startRouter } from './store.js';

const showsRecord = ref(false);
startRouter((value) => {
  showsRecord.value = value;
});
const record = () => h('article', [h('h1', 'Refund'), h('button', 'Pay out')]);
createApp(() => (showsRecord.value ? record() : h('belfry-center', { '.inbox': host.inbox }))).mount('main');
document.querySelector('belfry-bell').inbox = host.inbox;
