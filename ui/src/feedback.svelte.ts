// How the window answers an action: a message, a question, or a busy state with its failure.
import { refresh } from "./app.svelte";
import { explain, type Failure } from "./errors";

const TOAST_MILLISECONDS = 5000;

interface Question {
  title: string;
  text: string;
  action: string;
  run: () => Promise<unknown>;
}

export const feedback = $state<{ toast?: Failure & { failed: boolean }; question?: Question; signingIn?: boolean }>({});
let toastTimer: number | undefined;

export function say(text: string): void {
  clearTimeout(toastTimer);
  feedback.toast = { text, failed: false };
  toastTimer = setTimeout(() => (feedback.toast = undefined), TOAST_MILLISECONDS);
}

/** A failure stays until the owner moves on. */
export function complain(failure: Failure): void {
  clearTimeout(toastTimer);
  feedback.toast = { ...failure, failed: true };
}

export function dismissFailure(): void {
  if (feedback.toast?.failed) feedback.toast = undefined;
}

/** Runs `question.run` only if the owner agrees. */
export function ask(question: Question): void {
  feedback.question = question;
}

export function askToSignIn(): void {
  feedback.signingIn = true;
}

/** Resolves once the view shows the effect. */
export async function attempt(work: () => Promise<unknown>, report = complain): Promise<void> {
  dismissFailure();
  try {
    await work();
  } catch (thrown) {
    report(explain(thrown));
  }
  await refresh();
}

/** Work whose progress and failure are shown where it was started. */
export class Task {
  busy = $state(false);
  failure = $state<Failure>();

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.failure = undefined;
    await attempt(work, (failure) => (this.failure = failure));
    this.busy = false;
  }
}

/** WebKit lets a page write to the clipboard only during the click, hence the promised text. */
export async function copy(text: Promise<string>, done: string): Promise<void> {
  const blob = text.then((content) => new Blob([content], { type: "text/plain" }));
  await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
  say(done);
}
