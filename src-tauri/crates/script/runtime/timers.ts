// The worker's parent keeps one alarm, for the timer that is due first.

interface Timer {
  id: number;
  due: number;
  run(): void;
  interval?: number;
}

const LONGEST = 2 ** 31 - 1;
/** The one that is due first is last. */
const queue: Timer[] = [];
const active = new Set<number | undefined>();
let lastId = 0;

function setAlarm() {
  while (queue.length > 0 && !active.has(queue.at(-1)?.id)) queue.pop();
  const next = queue.at(-1);
  if (next) native.alarm(Math.max(0, Math.ceil(next.due - performance.now())));
}

function enqueue(timer: Timer) {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (queue[middle].due > timer.due) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, timer);
  return low === queue.length - 1;
}

const starter =
  (repeats: boolean) =>
  (run: (...given: unknown[]) => void, milliseconds?: number, ...given: unknown[]) => {
    if (typeof run !== "function") throw new TypeError("A timer needs a function to run.");
    const delay = Math.min(Math.max(Number(milliseconds) || 0, 0), LONGEST);
    const [id, due] = [++lastId, performance.now() + delay];
    active.add(id);
    if (enqueue({ id, due, run: () => run(...given), interval: repeats ? delay : undefined })) setAlarm();
    return id;
  };

const clear = (id?: number) => void active.delete(id);

export default {
  setTimeout: starter(false),
  setInterval: starter(true),
  clearTimeout: clear,
  clearInterval: clear,
  isWaiting: () => active.size > 0,
  wake() {
    const time = performance.now();
    const due = queue.splice(queue.findLastIndex((timer) => timer.due > time) + 1);
    for (const timer of due.reverse()) {
      if (!active.has(timer.id)) continue;
      if (timer.interval === undefined) clear(timer.id);
      else enqueue({ ...timer, due: time + timer.interval });
      timer.run();
    }
    setAlarm();
  },
};
