import type { CopyGuard } from '../../shared/nats/copy-guard.js';
import { renewalMs } from '../../shared/runtime/time.js';
import { Intake, type IntakeParts } from './intake/intake.js';
import { Lease } from './lease.js';

/**
 * Whether this writer works or stands by. Starting, taking over and coming back from an error are one thing: it takes
 * the lease, and a new intake goes on from the database's checkpoint.
 */
export class Duty {
  private intake: Intake | undefined;
  private lastLease: Lease | undefined;

  constructor(
    private readonly parts: IntakeParts,
    private readonly guard: CopyGuard,
    private readonly bulkTypes: string[],
  ) {}

  /** Whether it holds the lease. */
  get isWorking(): boolean {
    return this.intake !== undefined;
  }

  /** One step of the work. It returns the milliseconds to rest. */
  async step(): Promise<number> {
    try {
      await this.guard.admit();
      if (!this.intake) return await this.takeOver();
      if (!(await this.intake.step())) await this.stepDown();
      return 0;
    } catch (error) {
      await this.stepDown();
      throw error;
    }
  }

  /** Finishes what it holds, and leaves the lease to another writer. */
  async handOver(): Promise<void> {
    await this.intake?.drain().finally(() => this.stepDown());
  }

  private async takeOver(): Promise<number> {
    const { context, database, topology } = this.parts;
    const seconds = context.settings.get('LEASE_SECONDS');
    // Read first, so that a writer without NATS leaves the work to another.
    const found = await topology.ensure();
    const streamIsUsed = found.stream.state.last_seq > 0;
    const lease = await Lease.take(database, {
      seconds,
      previous: this.lastLease,
      streamIsUsed,
      bulkTypes: this.bulkTypes,
    });
    if (!lease) return renewalMs(seconds);
    this.lastLease = lease;
    this.intake = new Intake(this.parts, lease, found);
    await this.intake.resume();
    context.log.info('this writer is at work');
    return 0;
  }

  private async stepDown(): Promise<void> {
    await this.intake?.close();
    this.intake = undefined;
  }
}
