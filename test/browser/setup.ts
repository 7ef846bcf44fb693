// Vitest runs this again for each file of a worker, but what it imports only once.
import { fromSetup } from '../support/run.js';
import '../support/worker-setup.js';

// The shared Chromium ends with its worker, so its profile goes where the run's teardown removes it.
process.env.TMPDIR = fromSetup('BELFRY_TEST_FOLDER');
