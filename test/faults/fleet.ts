import { type Env, type ServiceProcess, spawnService } from '../support/processes.js';

/** A service's replicas, restarted as an orchestrator would. */
export class Replicas {
  readonly processes: ServiceProcess[] = [];
  /** The last output of each process that ended without being told to. */
  readonly deaths: string[] = [];
  private readonly dismissed = new WeakSet<ServiceProcess>();

  constructor(
    private readonly name: string,
    private readonly env: Env,
    count: number,
  ) {
    for (let index = 0; index < count; index++) this.start(index);
  }

  start(index: number): ServiceProcess {
    const process = spawnService(this.name, this.env);
    this.processes[index] = process;
    void process.exited.then(() => {
      if (this.dismissed.has(process)) return;
      this.deaths.push(process.output().slice(-2000));
      this.start(index);
    });
    return process;
  }

  /** Ends one replica, and leaves it to the caller to start the next. */
  end(index: number, signal: NodeJS.Signals) {
    const process = this.processes[index] as ServiceProcess;
    this.dismissed.add(process);
    process.signal(signal);
    return process.exited;
  }

  ready() {
    return Promise.all(this.processes.map((process) => process.ready()));
  }

  stop() {
    return Promise.all(this.processes.map((_, index) => this.end(index, 'SIGKILL')));
  }
}

/** The sum of a metric's samples. */
export async function metric(service: ServiceProcess | undefined, name: string): Promise<number> {
  const lines = (await (await fetch(`${service?.opsUrl}/metrics`)).text()).split('\n');
  const samples = lines.filter((line) => line.startsWith(`${name} `) || line.startsWith(`${name}{`));
  if (samples.length === 0) throw new Error(`There is no ${name}.`);
  return samples.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** A service's resident memory. */
export async function megabytes(service: ServiceProcess | undefined): Promise<number> {
  return (await metric(service, 'process_resident_memory_bytes')) / 2 ** 20;
}

/** The status and text of a service's `/readyz`; empty if it does not answer. */
export const readiness = (service: ServiceProcess) =>
  fetch(`${service.opsUrl}/readyz`).then(
    async (response) => `${response.status} ${await response.text()}`,
    () => '',
  );
