import type { Result } from 'hono/router';
import { TrieRouter } from 'hono/router/trie-router';

/**
 * Hono's trie, which searches once for each declared path without a parameter. A search at every request is a tenth of
 * all that a count allocates. Hono's faster `RegExpRouter` refuses `/{id}/read` beside `/read-all`.
 */
export class CachingRouter<Handler> extends TrieRouter<Handler> {
  /** By path, and then by method. Node's parser knows only some methods, so callers cannot make it grow. */
  private readonly matches = new Map<string, Record<string, Result<Handler>>>();

  override add(method: string, path: string, handler: Handler): void {
    super.add(method, path, handler);
    this.matches.set(path, {});
  }

  override match(method: string, path: string): Result<Handler> {
    const byMethod = this.matches.get(path);
    if (!byMethod) return super.match(method, path);
    byMethod[method] ??= super.match(method, path);
    return byMethod[method];
  }
}
