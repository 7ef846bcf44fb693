/** What has to be released on stopping: servers, connections, timers. */
export interface Releases {
  /** Registers a release. */
  defer(release: () => unknown): void;
  /** Runs them one at a time, the last registered first, each once. One that fails does not stop the rest. */
  releaseAll(): Promise<void>;
}

/** Starts an empty stack of releases, whose failures go to `onError`. */
export function createReleases(onError: (error: unknown) => void): Releases {
  const stack: (() => unknown)[] = [];
  return {
    defer: (release) => void stack.push(release),
    async releaseAll() {
      for (let release = stack.pop(); release; release = stack.pop()) {
        try {
          await release();
        } catch (error) {
          onError(error);
        }
      }
    },
  };
}
