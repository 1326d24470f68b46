/**
 * Runs `load` one call at a time. All calls made meanwhile share one further run, so a flood of
 * events costs two loads, and each caller is given a result that is newer than its call.
 */
export function oneAtATime(load: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (!next) {
      next = running.then(() => {
        next = undefined;
        return load();
      });
      running = next.catch(() => undefined);
    }
    return next;
  };
}
