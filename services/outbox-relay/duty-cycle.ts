/** Keeps a repeated task under a share of the time: the longer it took, the later it is due again. */
export class DutyCycle {
  private dueAt = 0;

  constructor(
    private readonly share: number,
    private readonly longestWaitMs: number,
  ) {}

  /** Whether the task may run now. */
  get due(): boolean {
    return performance.now() >= this.dueAt;
  }

  /** Makes it due at once. */
  reset(): void {
    this.dueAt = 0;
  }

  /** Runs the task, and times it. */
  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await task();
    const end = performance.now();
    this.dueAt = end + Math.min((end - start) / this.share, this.longestWaitMs);
    return result;
  }
}
