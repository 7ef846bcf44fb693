/** Keeps a repeated chore under a share of the time: the longer it took, the later it is due again. */
export class Ration {
  private dueAt = 0;

  constructor(private readonly share: number) {}

  /** Whether the chore may run now. */
  get due(): boolean {
    return performance.now() >= this.dueAt;
  }

  /** Makes it due at once. */
  reset(): void {
    this.dueAt = 0;
  }

  /** Runs the chore, and times it. */
  async run<Result>(chore: () => Promise<Result>, longestWaitMs: number): Promise<Result> {
    const start = performance.now();
    const result = await chore();
    const end = performance.now();
    this.dueAt = end + Math.min((end - start) / this.share, longestWaitMs);
    return result;
  }
}
