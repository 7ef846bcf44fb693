// Vitest runs this for each file of a worker, but what it imports only once.
import { afterAll } from 'vitest';
import { endChildren } from '../../shared/local-servers/child.js';
import './worker-setup.js';

// Runs after the file's own hooks, so that no process of one file is left to the next.
afterAll(endChildren);
