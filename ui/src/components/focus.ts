/** Takes keyboard and screen reader to a new screen's heading. */
export function focus(element: HTMLElement): void {
  element.focus({ preventScroll: true });
}
